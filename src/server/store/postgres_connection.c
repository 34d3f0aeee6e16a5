#include "server/store/postgres_connection.h"

#include "core/base/task.h"
#include "server/store/driver.h"

#include <endian.h>
#include <poll.h>
#include <stdlib.h>

enum { INT8_OID = 20, TEXT_OID = 25, BINARY_FORMAT = 1, TEXT_FORMAT = 0 };
enum { POLL_MILLISECONDS = 250, SETUP_SECONDS = 5, LARGE_BYTES = 4 << 20 };

static const struct dialect DIALECT = {
    .now = "CAST(EXTRACT(EPOCH FROM statement_timestamp()) * 1000000 AS BIGINT)",
    .skip_locked = "FOR UPDATE SKIP LOCKED"};

/* The time-outs keep a replica that freezes within a transaction from holding up the others. LZ4,
 * where the server has it, stores a large request in less than half the time. The rest is what the
 * store relies on, whatever the server's defaults. */
static const char SESSION_SETUP[] =
    "SELECT set_config('idle_in_transaction_session_timeout', '5s', false),"
    " set_config('lock_timeout', '10s', false),"
    " (SELECT set_config(name, 'lz4', false) FROM pg_settings"
    " WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)),"
    " set_config('default_transaction_isolation', 'read committed', false),"
    " set_config('synchronous_commit',"
    " replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

enum error_code postgres_check_url(const char *url, struct failure *failure)
{
    const bool is_url = strncmp(url, "postgresql://", strlen("postgresql://")) == 0 ||
                        strncmp(url, "postgres://", strlen("postgres://")) == 0;
    PQconninfoOption *options = is_url ? PQconninfoParse(url, NULL) : NULL;
    const bool readable = options != NULL;
    PQconninfoFree(options);
    if (readable) {
        const char *after_user = strpbrk(strstr(url, "//") + 2, "@/");
        if (!after_user || !strchr(after_user + 1, '@'))
            return ERR_NONE;
    }
    return failure_set(failure, FAILURE_WRONG, "",
                       "It is not a URL like postgresql://user:password@host:5432/name. Within a "
                       "part, write @ as %%40, / as %%2F and %% as %%25.");
}

static enum error_code fail_with(const char *reason, struct failure *failure)
{
    return failure_set(failure, FAILURE_UNAVAILABLE, "",
                       "The store failed: %.*s. Check the database, and try again.",
                       (int)strcspn(reason, "\n"), reason);
}

static enum error_code report(const PGresult *result, struct failure *failure)
{
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return ERR_NONE;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *reason = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !reason)
        return fail_with(PQresultErrorMessage(result), failure);
    if (strcmp(state, "53100") == 0) /* disk_full */
        return driver_fail_full(failure);
    if (strcmp(state, "54000") == 0) /* program_limit_exceeded */
        return driver_fail_too_large(failure);
    if (strncmp(state, "22", 2) == 0) /* data_exception */
        return failure_set(failure, FAILURE_WRONG, "",
                           "The store cannot take this text: %s. Send UTF-8.", reason);
    return fail_with(reason, failure);
}

/* Waits until bytes can move, and reads those that have come. */
static enum error_code await_socket(PGconn *connection, short events, struct patience patience,
                                    struct failure *failure)
{
    const double deadline = clock_seconds() + patience.seconds;
    struct pollfd socket = {.fd = PQsocket(connection), .events = events};
    while (poll(&socket, 1, POLL_MILLISECONDS) <= 0)
        if (clock_seconds() > deadline || (patience.unreachable && *patience.unreachable))
            return fail_with("the server does not answer", failure);
    return PQconsumeInput(connection) ? ERR_NONE : fail_with(PQerrorMessage(connection), failure);
}

/* The binary format takes text by its length, so it needs no NUL and no copy of ours. */
static bool enqueue(PGconn *connection, const char *sql, const struct query *query)
{
    Oid types[SQL_MAX_PARAMETERS];
    const char *values[SQL_MAX_PARAMETERS];
    uint64_t integers[SQL_MAX_PARAMETERS];
    int lengths[SQL_MAX_PARAMETERS];
    int formats[SQL_MAX_PARAMETERS];
    for (int k = 0; k < query->parameter_count; k++) {
        const struct sql_value value = query->parameters[k];
        integers[k] = htobe64((uint64_t)value.integer);
        types[k] = value.text ? TEXT_OID : INT8_OID;
        values[k] = value.text ? value.text : (const char *)&integers[k];
        lengths[k] = (int)(value.text ? value.size : sizeof *integers);
        formats[k] = BINARY_FORMAT;
    }
    return PQsendQueryParams(connection, sql, query->parameter_count, types, values, lengths,
                             formats, TEXT_FORMAT);
}

static bool is_large(const struct query *query)
{
    for (int k = 0; k < query->parameter_count; k++)
        if (query->parameters[k].size > LARGE_BYTES)
            return true;
    return false;
}

/* Unless it may block, libpq moves all that is unsent after each partial write, which takes
 * quadratic time. So a large statement blocks, and only tcp_user_timeout bounds its wait. */
static enum error_code send_query(PGconn *connection, const struct query *query,
                                  struct patience patience, struct failure *failure)
{
    char sql[SQL_MAX_LENGTH];
    TRY(driver_translate(&DIALECT, query, sql, failure));
    const bool ready = PQsetnonblocking(connection, !is_large(query)) == 0;
    int unsent = ready && enqueue(connection, sql, query) ? PQflush(connection) : -1;
    for (; unsent > 0; unsent = PQflush(connection))
        TRY(await_socket(connection, POLLIN | POLLOUT, patience, failure));
    return unsent == 0 ? ERR_NONE : fail_with(PQerrorMessage(connection), failure);
}

/* Keeps the last result: a commit that fails sends its error after the statement's rows. */
static enum error_code receive(PGconn *connection, struct patience patience, PGresult **last,
                               struct failure *failure)
{
    for (;;) {
        while (PQisBusy(connection))
            TRY(await_socket(connection, POLLIN, patience, failure));
        PGresult *result = PQgetResult(connection);
        if (!result)
            return report(*last, failure);
        PQclear(*last);
        *last = result;
    }
}

static enum error_code deliver_rows(const PGresult *result, const struct query *query)
{
    for (int row = 0; row < PQntuples(result); row++) {
        struct sql_value columns[SQL_MAX_COLUMNS] = {0};
        for (int k = 0; k < PQnfields(result) && k < SQL_MAX_COLUMNS; k++) {
            const char *text = PQgetvalue(result, row, k);
            if (PQftype(result, k) == TEXT_OID && !PQgetisnull(result, row, k))
                columns[k] = (struct sql_value){.text = text, .size = PQgetlength(result, row, k)};
            else
                columns[k].integer = strtoll(text, NULL, 10);
        }
        TRY(query->on_row(query->context, columns));
    }
    return ERR_NONE;
}

enum error_code postgres_run(PGconn *connection, const struct query *query,
                             struct patience patience, struct failure *failure)
{
    PGresult *result = NULL;
    TRY(send_query(connection, query, patience, failure));
    enum error_code code = receive(connection, patience, &result, failure);
    if (code == ERR_NONE && query->on_row)
        code = deliver_rows(result, query);
    PQclear(result);
    return code;
}

static void ignore_remark(void *context, const char *remark)
{
    (void)context, (void)remark;
}

static enum error_code set_up(PGconn *connection, struct failure *failure)
{
    if (PQstatus(connection) != CONNECTION_OK)
        return fail_with(PQerrorMessage(connection), failure);
    PQsetNoticeProcessor(connection, ignore_remark, NULL);
    return postgres_run(connection, &(struct query){.sql = SESSION_SETUP},
                        (struct patience){.seconds = SETUP_SECONDS}, failure);
}

enum error_code postgres_connect(const char *url, PGconn **out, struct failure *failure)
{
    /* The URL overrides what comes before it, and is overridden by what follows. */
    const char *const keys[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                                "dbname",          "client_encoding",  NULL};
    const char *const values[] = {"5", "60000", "convexd", url, "UTF8", NULL};
    PGconn *connection = PQconnectdbParams(keys, values, true);
    const enum error_code code = set_up(connection, failure);
    if (code == ERR_NONE)
        *out = connection;
    else
        PQfinish(connection);
    return code;
}

/* An idle connection has nothing to read, unless it is the server's farewell. */
bool postgres_is_reusable(PGconn *connection)
{
    struct pollfd socket = {.fd = PQsocket(connection), .events = POLLIN};
    return PQtransactionStatus(connection) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}
