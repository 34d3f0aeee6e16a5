/* What the store needs of a database driver. The SQL is in the store's other files, in the dialect
 * that SQLite and PostgreSQL share, with parameters written $1, $2 and so on. A driver fills in two
 * phrases: {now}, the database's clock in microseconds since 1970, and {skip locked}, which makes a
 * SELECT lock its rows and pass over those that others hold. */
#pragma once

#include "server/base/buffer.h"
#include "server/base/failure.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Text if text is not NULL, and otherwise an integer. Columns have a NUL after their text. */
struct sql_value {
    int64_t integer;
    const char *text;
    size_t size;
};

enum {
    SQL_MAX_COLUMNS = 16,
    SQL_MAX_PARAMETERS = 16,
    SQL_MAX_LENGTH = 2048,
    SQL_MAX_VALUE_BYTES = 1000000000, /* SQLite's limit, and just under PostgreSQL's */
};

struct query {
    const char *sql; /* one statement */
    const struct sql_value *parameters;
    int parameter_count;
    /* May be NULL. The columns last for the call only. */
    enum error_code (*on_row)(void *context, const struct sql_value *columns);
    void *context;
};

/* What daemons on one database tell each other. The letters travel between releases. */
enum notice {
    NOTICE_JOB_QUEUED = 'q',
    NOTICE_JOB_CHANGED = 'c',
    NOTICE_JOB_WITHDRAWN = 'w',
    NOTICE_JOBS_REQUEUED = 'r', /* any number of them, so it has no id */
    NOTICE_MODEL_DELETED = 'd',
    NOTICE_RECONNECTED = '*', /* from the driver itself: any notice may have been missed */
};

struct subscriber {
    /* Called on any thread. It must not block or use the database. */
    void (*hear)(void *context, enum notice notice, const char *id);
    void *context;
};

/* The keys of PostgreSQL's advisory locks, which spell "cvx" and a number. */
enum store_lock { LOCK_SCHEMA = 0x63767801, LOCK_QUOTA, LOCK_RECOVERY };

struct database;

typedef enum error_code transaction_body(struct database *transaction, void *context,
                                         struct failure *failure);

/* Any thread may call. A statement outside a transaction is on disk when run() returns. */
struct database {
    bool shared; /* whether other daemons may be using it */
    enum error_code (*run)(struct database *self, const struct query *query,
                           struct failure *failure);
    /* Commits unless body fails. Within a transaction, it becomes a part of that one. */
    enum error_code (*transact)(struct database *self, transaction_body *body, void *context,
                                struct failure *failure);
    /* Within a transaction: waits for any other that has the lock, and has it to the end. */
    enum error_code (*lock)(struct database *self, enum store_lock lock, struct failure *failure);
    /* At most once within a transaction: tells every subscriber if, and when, it commits. */
    enum error_code (*notify)(struct database *self, enum notice notice, const char *id,
                              struct failure *failure);
    /* Replaces the one subscriber. Zeros mean none. */
    void (*subscribe)(struct database *self, struct subscriber subscriber);
    void (*close)(struct database *self);
};

/* Opens convexd.sqlite3 in the directory, and makes both if need be. */
enum error_code sqlite_open(const char *directory, struct database **out, struct failure *failure);

/* The URL must outlive the database. No failure quotes its password. */
enum error_code postgres_open(const char *url, struct database **out, struct failure *failure);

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

static inline struct sql_value sql_buffer(const struct buffer *buffer)
{
    return (struct sql_value){.text = buffer->data, .size = buffer->size};
}

/* For on_row, with a bool as the context: there was a row. */
static inline enum error_code sql_note_row(void *found, const struct sql_value *columns)
{
    (void)columns;
    *(bool *)found = true;
    return ERR_NONE;
}

/* For on_row, with an int64_t as the context. */
static inline enum error_code sql_keep_integer(void *integer, const struct sql_value *columns)
{
    *(int64_t *)integer = columns[0].integer;
    return ERR_NONE;
}
