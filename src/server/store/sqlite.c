/* The SQLite driver: one connection, used by one thread at a time. */
#include "server/store/driver.h"
#include "server/store/ids.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_MILLISECONDS = 5000, LOCK_TRIES = 100, LOCK_PAUSE_MICROSECONDS = 20000 };

/* A transaction has the whole database, so it has no rows to lock or skip. */
static const struct dialect DIALECT = {.now = "microseconds_now()", .skip_locked = ""};

struct sqlite {
    struct database database;
    sqlite3 *connection;
    int lock_file;
    struct subscriber subscriber;
    enum notice notice; /* of the transaction under way, or 0 */
    char notice_id[ID_SIZE];
};

static sqlite3 *connection_of(struct database *self)
{
    return ((struct sqlite *)self)->connection;
}

static enum error_code report(sqlite3 *connection, int result, struct failure *failure)
{
    /* SQLITE_FULL is ENOSPC alone. A disk quota or a limit on file size shows as this. */
    if (result == SQLITE_IOERR && sqlite3_extended_errcode(connection) == SQLITE_IOERR_WRITE)
        return failure_set(failure, FAILURE_STORAGE_FULL, "",
                           "The disk refused a write, so nothing was stored. Check its quota, the "
                           "limit on file size, and its health.");
    switch (result) {
    case SQLITE_OK:
    case SQLITE_DONE:
        return ERR_NONE;
    case SQLITE_FULL:
        return driver_fail_full(failure);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_CONSTRAINT:
        return failure_set(failure, FAILURE_INTERNAL, "",
                           "The store is damaged: %s. Restore it from a backup.",
                           sqlite3_errmsg(connection));
    case SQLITE_TOOBIG:
        return driver_fail_too_large(failure);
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
    char sql[SQL_MAX_LENGTH];
    TRY(driver_translate(&DIALECT, query, sql, failure));
    sqlite3_mutex_enter(sqlite3_db_mutex(connection));
    const int prepared = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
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

static void announce(const struct sqlite *self)
{
    if (self->notice && self->subscriber.hear)
        self->subscriber.hear(self->subscriber.context, self->notice, self->notice_id);
}

static enum error_code run_transaction(struct database *self, transaction_body *body, void *context,
                                       struct failure *failure)
{
    sqlite3 *connection = connection_of(self);
    ((struct sqlite *)self)->notice = 0;
    enum error_code code = execute(connection, "BEGIN IMMEDIATE", failure);
    if (code == ERR_NONE)
        code = body(self, context, failure);
    if (code == ERR_NONE)
        code = execute(connection, "COMMIT", failure);
    if (code == ERR_NONE)
        announce((struct sqlite *)self);
    else
        sqlite3_exec(connection, "ROLLBACK", NULL, NULL, NULL);
    /* A log that starts over has room for the deletions that follow. */
    if (code != ERR_NONE && failure->kind == FAILURE_STORAGE_FULL)
        sqlite3_wal_checkpoint_v2(connection, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    return code;
}

static enum error_code transact(struct database *self, transaction_body *body, void *context,
                                struct failure *failure)
{
    sqlite3 *connection = connection_of(self);
    sqlite3_mutex_enter(sqlite3_db_mutex(connection));
    const enum error_code code = sqlite3_get_autocommit(connection)
                                     ? run_transaction(self, body, context, failure)
                                     : body(self, context, failure);
    sqlite3_mutex_leave(sqlite3_db_mutex(connection));
    return code;
}

static enum error_code take_lock(struct database *self, enum store_lock lock,
                                 struct failure *failure)
{
    (void)self, (void)lock, (void)failure;
    return ERR_NONE;
}

static enum error_code notify(struct database *self, enum notice notice, const char *id,
                              struct failure *failure)
{
    (void)failure;
    struct sqlite *sqlite = (struct sqlite *)self;
    sqlite->notice = notice;
    (void)snprintf(sqlite->notice_id, sizeof sqlite->notice_id, "%s", id);
    return ERR_NONE;
}

static void subscribe(struct database *self, struct subscriber subscriber)
{
    sqlite3_mutex_enter(sqlite3_db_mutex(connection_of(self)));
    ((struct sqlite *)self)->subscriber = subscriber;
    sqlite3_mutex_leave(sqlite3_db_mutex(connection_of(self)));
}

static void close_database(struct database *self)
{
    sqlite3_close(connection_of(self));
    close(((struct sqlite *)self)->lock_file);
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

/* A second daemon would take this one's jobs for those of a crash. One that was just killed needs a
 * moment to let go. */
static enum error_code lock_directory(const char *directory, int *file, struct failure *failure)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/convexd.lock", directory);
    *file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    for (int tries = 1; *file < 0 || flock(*file, LOCK_EX | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK)
            return failure_set(failure, FAILURE_UNAVAILABLE, "", "Cannot lock %s: %s.", path,
                               strerror(errno));
        if (tries == LOCK_TRIES)
            return failure_set(failure, FAILURE_UNAVAILABLE, "",
                               "Another convexd is using it. Give each its own directory, or let "
                               "them share a --database.");
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return ERR_NONE;
}

/* SQLite's own clock counts milliseconds, too few to keep jobs in order. */
static void tell_time(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    sqlite3_result_int64(call, microseconds_now());
}

static enum error_code connect_to(const char *directory, struct sqlite *self,
                                  struct failure *failure)
{
    sqlite3 **connection = &self->connection;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/convexd.sqlite3", directory) >= PATH_MAX)
        return failure_set(failure, FAILURE_UNAVAILABLE, "", "The path is too long.");
    TRY(make_parents(path, failure));
    TRY(lock_directory(directory, &self->lock_file, failure));
    /* SQLite would let every user read a new file. Its log takes after the file. */
    close(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX;
    const int opened = sqlite3_open_v2(path, connection, flags, NULL);
    TRY(report(*connection, opened, failure));
    sqlite3_busy_timeout(*connection, BUSY_MILLISECONDS);
    /* As a deterministic function it is called once for a statement, and an index can serve. */
    const int defined =
        sqlite3_create_function(*connection, "microseconds_now", 0,
                                SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, tell_time, NULL, NULL);
    TRY(report(*connection, defined, failure));
    /* Debian's default overwrites what is deleted, which takes space that a full disk lacks. */
    return execute(*connection,
                   "PRAGMA secure_delete = FAST;"
                   "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                   "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 67108864",
                   failure);
}

enum error_code sqlite_open(const char *directory, struct database **out, struct failure *failure)
{
    struct sqlite *self = malloc(sizeof *self);
    if (!self)
        return failure_set(failure, FAILURE_UNAVAILABLE, "", "Out of memory.");
    *self = (struct sqlite){
        .database = {.shared = false, run, transact, take_lock, notify, subscribe, close_database},
        .lock_file = -1};
    const enum error_code code = connect_to(directory, self, failure);
    if (code == ERR_NONE)
        *out = &self->database;
    else
        close_database(&self->database);
    return code;
}
