/* The PostgreSQL driver: a few connections, each lent for one statement or one transaction. */
#include "server/store/postgres_listener.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_CONNECTIONS = 8, SILENCE_SECONDS = 60 };

struct postgres {
    struct database database;
    struct postgres_listener listener;
    pthread_mutex_t lock;
    pthread_cond_t returned;
    struct connection idle[MAX_CONNECTIONS];
    int idle_count, lent_count;
};

/* The database as a transaction's body sees it. */
struct session {
    struct database database;
    struct postgres *postgres;
    struct connection connection;
};

static enum error_code run_in_session(struct database *self, const struct query *query,
                                      struct failure *failure)
{
    struct session *session = (struct session *)self;
    const struct patience patience = {SILENCE_SECONDS, &session->postgres->listener.unreachable};
    return postgres_run(&session->connection, query, patience, failure);
}

static enum error_code join_transaction(struct database *self, transaction_body *body,
                                        void *context, struct failure *failure)
{
    return body(self, context, failure);
}

static enum error_code take_lock(struct database *self, enum store_lock lock,
                                 struct failure *failure)
{
    const struct query query = {"SELECT pg_advisory_xact_lock($1)",
                                SQL_PARAMETERS(sql_integer(lock))};
    return self->run(self, &query, failure);
}

static enum error_code notify(struct database *self, enum notice notice, const char *id,
                              struct failure *failure)
{
    char payload[64];
    (void)snprintf(payload, sizeof payload, "%c%s", notice, id);
    const struct query query = {"SELECT pg_notify('" NOTICE_CHANNEL "', $1)",
                                SQL_PARAMETERS(sql_text(payload))};
    return self->run(self, &query, failure);
}

static struct session session_begin(struct postgres *postgres)
{
    pthread_mutex_lock(&postgres->lock);
    while (postgres->lent_count == MAX_CONNECTIONS)
        pthread_cond_wait(&postgres->returned, &postgres->lock);
    postgres->lent_count++;
    const struct connection connection =
        postgres->idle_count ? postgres->idle[--postgres->idle_count] : (struct connection){0};
    pthread_mutex_unlock(&postgres->lock);
    return (struct session){{.shared = true, run_in_session, join_transaction, take_lock, notify},
                            postgres,
                            connection};
}

static void drop_if_spoilt(struct connection *connection)
{
    if (connection->handle && (connection->swollen || !postgres_is_reusable(connection)))
        postgres_disconnect(connection);
}

static enum error_code session_connect(struct session *session, struct failure *failure)
{
    const struct postgres_listener *listener = &session->postgres->listener;
    if (listener->unreachable)
        return failure_set(failure, FAILURE_UNAVAILABLE, "",
                           "The database is unreachable, and the daemon is reconnecting. Try again "
                           "shortly.");
    drop_if_spoilt(&session->connection);
    return session->connection.handle
               ? ERR_NONE
               : postgres_connect(listener->url, &session->connection, failure);
}

static void session_end(struct session *session)
{
    struct postgres *postgres = session->postgres;
    drop_if_spoilt(&session->connection);
    pthread_mutex_lock(&postgres->lock);
    if (session->connection.handle)
        postgres->idle[postgres->idle_count++] = session->connection;
    postgres->lent_count--;
    pthread_cond_signal(&postgres->returned);
    pthread_mutex_unlock(&postgres->lock);
}

static enum error_code run(struct database *self, const struct query *query,
                           struct failure *failure)
{
    struct session session = session_begin((struct postgres *)self);
    enum error_code code = session_connect(&session, failure);
    if (code == ERR_NONE)
        code = run_in_session(&session.database, query, failure);
    session_end(&session);
    return code;
}

static enum error_code run_transaction(struct session *session, transaction_body *body,
                                       void *context, struct failure *failure)
{
    struct database *self = &session->database;
    TRY(session_connect(session, failure));
    TRY(run_in_session(self, &(struct query){.sql = "BEGIN"}, failure));
    const enum error_code code = body(self, context, failure);
    if (code == ERR_NONE)
        return run_in_session(self, &(struct query){.sql = "COMMIT"}, failure);
    /* If this fails too, the connection is dropped, which has the same effect. */
    run_in_session(self, &(struct query){.sql = "ROLLBACK"}, &(struct failure){0});
    return code;
}

static enum error_code transact(struct database *self, transaction_body *body, void *context,
                                struct failure *failure)
{
    struct session session = session_begin((struct postgres *)self);
    const enum error_code code = run_transaction(&session, body, context, failure);
    session_end(&session);
    return code;
}

static void subscribe(struct database *self, struct subscriber subscriber)
{
    postgres_listener_subscribe(&((struct postgres *)self)->listener, subscriber);
}

static void close_database(struct database *self)
{
    struct postgres *postgres = (struct postgres *)self;
    postgres_listener_stop(&postgres->listener);
    while (postgres->idle_count > 0)
        postgres_disconnect(&postgres->idle[--postgres->idle_count]);
    free(postgres);
}

enum error_code postgres_open(const char *url, struct database **out, struct failure *failure)
{
    TRY(postgres_check_url(url, failure));
    struct postgres *self = malloc(sizeof *self);
    if (!self)
        return failure_set(failure, FAILURE_UNAVAILABLE, "", "Out of memory.");
    *self = (struct postgres){
        .database = {.shared = true, run, transact, take_lock, notify, subscribe, close_database},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .returned = PTHREAD_COND_INITIALIZER};
    const enum error_code code = postgres_listener_start(&self->listener, url, failure);
    if (code == ERR_NONE)
        *out = &self->database;
    else
        free(self);
    return code;
}
