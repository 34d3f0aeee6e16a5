#include "server/store/postgres_connection.h"

#include "core/base/task.h"
#include "server/store/driver.h"
#include "server/store/postgres_errors.h"

#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { INT8_OID = 20, TEXT_OID = 25, BINARY_FORMAT = 1, TEXT_FORMAT = 0 };
enum { POLL_MILLISECONDS = 250, SETUP_SECONDS = 5 };
enum { LARGE_BYTES = 4 << 20, SLOWEST_BYTES_A_SECOND = 1 << 20 };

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

static bool has_run_out(struct patience patience, double since)
{
    return clock_seconds() > since + patience.seconds ||
           (patience.unreachable && *patience.unreachable);
}

static enum error_code fail_for_silence(struct failure *failure)
{
    return postgres_fail_for_now("the server does not answer", failure);
}

/* Waits until bytes can move, and reads those that have come. */
static enum error_code await_socket(PGconn *connection, short events, struct patience patience,
                                    struct failure *failure)
{
    const double began = clock_seconds();
    struct pollfd socket = {.fd = PQsocket(connection), .events = events};
    while (poll(&socket, 1, POLL_MILLISECONDS) <= 0)
        if (has_run_out(patience, began))
            return fail_for_silence(failure);
    return PQconsumeInput(connection) ? ERR_NONE
                                      : postgres_fail_for_now(PQerrorMessage(connection), failure);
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

static size_t size_of(const struct query *query)
{
    size_t size = 0;
    for (int k = 0; k < query->parameter_count; k++)
        size += query->parameters[k].size;
    return size;
}

static enum error_code send_small(PGconn *connection, const char *sql, const struct query *query,
                                  struct patience patience, struct failure *failure)
{
    const bool enqueued =
        PQsetnonblocking(connection, true) == 0 && enqueue(connection, sql, query);
    int unsent = enqueued ? PQflush(connection) : -1;
    for (; unsent > 0; unsent = PQflush(connection))
        TRY(await_socket(connection, POLLIN | POLLOUT, patience, failure));
    return unsent == 0 ? ERR_NONE : postgres_fail_for_now(PQerrorMessage(connection), failure);
}

struct sending {
    PGconn *connection;
    const char *sql;
    const struct query *query;
    bool sent;
};

static void *send_blocking(void *context)
{
    struct sending *sending = context;
    sending->sent = PQsetnonblocking(sending->connection, false) == 0 &&
                    enqueue(sending->connection, sending->sql, sending->query);
    return NULL;
}

/* False if patience ran out first. The socket is then shut down, which ends the sender's wait. */
static bool join_sender(pthread_t sender, int socket, struct patience patience)
{
    const double began = clock_seconds();
    while (pthread_timedjoin_np(sender, NULL, &(struct timespec){.tv_sec = time(NULL) + 2}) != 0) {
        if (has_run_out(patience, began)) {
            shutdown(socket, SHUT_RDWR);
            pthread_join(sender, NULL);
            return false;
        }
    }
    return true;
}

/* Unless it may block, libpq moves all that is unsent after each partial write, which takes
 * quadratic time. If it may, it has no time-out. So it blocks on a thread of its own. */
static enum error_code send_large(PGconn *connection, const char *sql, const struct query *query,
                                  struct patience patience, struct failure *failure)
{
    struct sending sending = {connection, sql, query, .sent = false};
    pthread_t sender;
    patience.seconds += (double)size_of(query) / SLOWEST_BYTES_A_SECOND;
    /* A copy, since libpq closes its descriptor after an error. */
    const int socket = fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0);
    const bool started = socket >= 0 && pthread_create(&sender, NULL, send_blocking, &sending) == 0;
    const bool in_time = started && join_sender(sender, socket, patience);
    close(socket);
    if (!started)
        return postgres_fail_for_now("there is no thread or descriptor to send with", failure);
    if (!in_time)
        return fail_for_silence(failure);
    return sending.sent ? ERR_NONE : postgres_fail_for_now(PQerrorMessage(connection), failure);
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
            return postgres_check_result(*last, failure);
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

enum error_code postgres_run(struct connection *connection, const struct query *query,
                             struct patience patience, struct failure *failure)
{
    char sql[SQL_MAX_LENGTH];
    TRY(driver_translate(&DIALECT, query, sql, failure));
    const bool large = size_of(query) > LARGE_BYTES;
    connection->swollen |= large;
    TRY((large ? send_large : send_small)(connection->handle, sql, query, patience, failure));
    PGresult *result = NULL;
    enum error_code code = receive(connection->handle, patience, &result, failure);
    connection->swollen |= PQresultMemorySize(result) > LARGE_BYTES;
    if (code == ERR_NONE && query->on_row)
        code = deliver_rows(result, query);
    PQclear(result);
    return code;
}

static void ignore_remark(void *context, const char *remark)
{
    (void)context, (void)remark;
}

static enum error_code set_up(struct connection *connection, struct failure *failure)
{
    if (PQstatus(connection->handle) != CONNECTION_OK)
        return postgres_fail_for_now(PQerrorMessage(connection->handle), failure);
    PQsetNoticeProcessor(connection->handle, ignore_remark, NULL);
    return postgres_run(connection, &(struct query){.sql = SESSION_SETUP},
                        (struct patience){.seconds = SETUP_SECONDS}, failure);
}

enum error_code postgres_connect(const char *url, struct connection *connection,
                                 struct failure *failure)
{
    /* The URL overrides what comes before it, and is overridden by what follows. */
    const char *const keys[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name",
                                "dbname",          "client_encoding",  NULL};
    const char *const values[] = {"5", "60000", "convexd", url, "UTF8", NULL};
    *connection = (struct connection){.handle = PQconnectdbParams(keys, values, true)};
    const enum error_code code = set_up(connection, failure);
    if (code != ERR_NONE)
        postgres_disconnect(connection);
    return code;
}

void postgres_disconnect(struct connection *connection)
{
    PQfinish(connection->handle);
    *connection = (struct connection){0};
}

/* An idle connection has nothing to read, unless it is the server's farewell. */
bool postgres_is_reusable(const struct connection *connection)
{
    struct pollfd socket = {.fd = PQsocket(connection->handle), .events = POLLIN};
    return PQtransactionStatus(connection->handle) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}
