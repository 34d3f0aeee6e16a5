/* The SQLite driver: one connection, used by one thread at a time. */
#include "server/store/database.h"

#include <errno.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { BUSY_MILLISECONDS = 5000 };

struct sqlite {
    struct database database;
    sqlite3 *connection;
};

static sqlite3 *connection_of(struct database *self)
{
    return ((struct sqlite *)self)->connection;
}

static enum error_code report(sqlite3 *connection, int result, struct failure *failure)
{
    switch (result) {
    case SQLITE_OK:
    case SQLITE_DONE:
        return ERR_NONE;
    case SQLITE_FULL:
        return failure_set(
            failure, FAILURE_STORAGE_FULL, "",
            "The disk is full, so nothing was stored. Delete models or free some space.");
    case SQLITE_TOOBIG:
        return failure_set(
            failure, FAILURE_TOO_LARGE, "/store",
            "The model is over the store's limit of %d bytes. Send \"store\": false.",
            sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, -1));
    default:
        return failure_set(failure, FAILURE_UNAVAILABLE, "",
                           "The store failed: %s. Check the data directory.",
                           sqlite3_errmsg(connection));
    }
}

/* SQLite numbers $n by first appearance, so each is looked up by name. */
static int bind(sqlite3_stmt *statement, const struct query *query)
{
    int result = SQLITE_OK;
    for (int k = 0; k < query->parameter_count && result == SQLITE_OK; k++) {
        char name[16];
        (void)snprintf(name, sizeof name, "$%d", k + 1);
        const int slot = sqlite3_bind_parameter_index(statement, name);
        const struct sql_value value = query->parameters[k];
        result = value.text ? sqlite3_bind_text64(statement, slot, value.text, value.size,
                                                  SQLITE_STATIC, SQLITE_UTF8)
                            : sqlite3_bind_int64(statement, slot, value.integer);
    }
    return result;
}

static enum error_code deliver_row(sqlite3_stmt *statement, const struct query *query)
{
    struct sql_value columns[SQL_MAX_COLUMNS] = {0};
    for (int k = 0; k < sqlite3_column_count(statement) && k < SQL_MAX_COLUMNS; k++) {
        if (sqlite3_column_type(statement, k) != SQLITE_TEXT) {
            columns[k].integer = sqlite3_column_int64(statement, k);
            continue;
        }
        columns[k].text = (const char *)sqlite3_column_text(statement, k);
        columns[k].size = sqlite3_column_bytes(statement, k);
        if (!columns[k].text)
            return ERR_MEMORY;
    }
    return query->on_row(query->context, columns);
}

static enum error_code step(sqlite3 *connection, sqlite3_stmt *statement, const struct query *query,
                            struct failure *failure)
{
    TRY(report(connection, bind(statement, query), failure));
    int result = sqlite3_step(statement);
    for (; result == SQLITE_ROW; result = sqlite3_step(statement))
        if (query->on_row)
            TRY(deliver_row(statement, query));
    return report(connection, result, failure);
}

/* The connection's own mutex is recursive, so a transaction can hold it across statements. */
static enum error_code run(struct database *self, const struct query *query,
                           struct failure *failure)
{
    sqlite3 *connection = connection_of(self);
    sqlite3_stmt *statement = NULL;
    sqlite3_mutex_enter(sqlite3_db_mutex(connection));
    const int prepared = sqlite3_prepare_v2(connection, query->sql, -1, &statement, NULL);
    enum error_code code = report(connection, prepared, failure);
    if (code == ERR_NONE)
        code = step(connection, statement, query, failure);
    sqlite3_finalize(statement);
    sqlite3_mutex_leave(sqlite3_db_mutex(connection));
    return code;
}

static enum error_code execute(sqlite3 *connection, const char *sql, struct failure *failure)
{
    return report(connection, sqlite3_exec(connection, sql, NULL, NULL, NULL), failure);
}

static enum error_code transact(struct database *self,
                                enum error_code (*body)(struct database *, struct failure *),
                                struct failure *failure)
{
    sqlite3 *connection = connection_of(self);
    sqlite3_mutex_enter(sqlite3_db_mutex(connection));
    enum error_code code = execute(connection, "BEGIN IMMEDIATE", failure);
    if (code == ERR_NONE)
        code = body(self, failure);
    if (code == ERR_NONE)
        code = execute(connection, "COMMIT", failure);
    if (code != ERR_NONE)
        sqlite3_exec(connection, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_mutex_leave(sqlite3_db_mutex(connection));
    return code;
}

static void close_database(struct database *self)
{
    sqlite3_close(connection_of(self));
    free(self);
}

/* Makes each directory on the way to a file. */
static enum error_code make_parents(char *path, struct failure *failure)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return failure_set(failure, FAILURE_UNAVAILABLE, "", "Cannot create %s: %s.", path,
                               strerror(errno));
        *slash = '/';
    }
    return ERR_NONE;
}

static enum error_code connect_to(const char *directory, sqlite3 **connection,
                                  struct failure *failure)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/convexd.sqlite3", directory) >= PATH_MAX)
        return failure_set(failure, FAILURE_UNAVAILABLE, "", "The path is too long.");
    TRY(make_parents(path, failure));
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX;
    const int opened = sqlite3_open_v2(path, connection, flags, NULL);
    TRY(report(*connection, opened, failure));
    sqlite3_busy_timeout(*connection, BUSY_MILLISECONDS);
    return execute(*connection,
                   "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                   "PRAGMA journal_size_limit = 67108864",
                   failure);
}

enum error_code sqlite_open(const char *directory, struct database **out, struct failure *failure)
{
    struct sqlite *self = malloc(sizeof *self);
    if (!self)
        return failure_set(failure, FAILURE_UNAVAILABLE, "", "Out of memory.");
    *self = (struct sqlite){.database = {run, transact, close_database}};
    const enum error_code code = connect_to(directory, &self->connection, failure);
    if (code == ERR_NONE)
        *out = &self->database;
    else
        close_database(&self->database);
    return code;
}
