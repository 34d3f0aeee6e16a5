/* What the store needs of a database driver. The SQL is in the store's other files, in the dialect
 * that SQLite and PostgreSQL share, with parameters written $1, $2 and so on. */
#pragma once

#include "server/base/failure.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Text if text is not NULL, and otherwise an integer. Columns have a NUL after their text. */
struct sql_value {
    int64_t integer;
    const char *text;
    size_t size;
};

enum { SQL_MAX_COLUMNS = 16 };

struct query {
    const char *sql; /* one statement */
    const struct sql_value *parameters;
    int parameter_count;
    /* May be NULL. The columns last for the call only. */
    enum error_code (*on_row)(void *context, const struct sql_value *columns);
    void *context;
};

/* Any thread may call. A statement outside a transaction is on disk when run() returns. */
struct database {
    enum error_code (*run)(struct database *self, const struct query *query,
                           struct failure *failure);
    /* Runs body with the database to itself, and commits unless body fails. */
    enum error_code (*transact)(struct database *self,
                                enum error_code (*body)(struct database *, struct failure *),
                                struct failure *failure);
    void (*close)(struct database *self);
};

/* Opens convexd.sqlite3 in the directory, and makes both if need be. */
enum error_code sqlite_open(const char *directory, struct database **out, struct failure *failure);

#define SQL_PARAMETERS(...)                                \
    .parameters = (const struct sql_value[]){__VA_ARGS__}, \
    .parameter_count = sizeof((const struct sql_value[]){__VA_ARGS__}) / sizeof(struct sql_value)

static inline struct sql_value sql_integer(int64_t integer)
{
    return (struct sql_value){.integer = integer};
}

static inline struct sql_value sql_text(const char *text)
{
    return (struct sql_value){.text = text, .size = strlen(text)};
}
