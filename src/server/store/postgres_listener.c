#include "server/store/postgres_listener.h"

#include "server/base/log.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { PING_MILLISECONDS = 2000, RECONNECT_MILLISECONDS = 250, ANSWER_SECONDS = 5 };

static void tell(struct postgres_listener *listener, enum notice notice, const char *id)
{
    pthread_mutex_lock(&listener->lock);
    if (listener->subscriber.hear)
        listener->subscriber.hear(listener->subscriber.context, notice, id);
    pthread_mutex_unlock(&listener->lock);
}

static enum error_code command(struct postgres_listener *listener, const char *sql,
                               struct failure *failure)
{
    const enum error_code code =
        postgres_run(&listener->connection, &(struct query){.sql = sql},
                     (struct patience){ANSWER_SECONDS, &listener->stopping}, failure);
    if (code != ERR_NONE)
        postgres_disconnect(&listener->connection);
    return code;
}

static enum error_code begin_listening(struct postgres_listener *listener, struct failure *failure)
{
    TRY(postgres_connect(listener->url, &listener->connection, failure));
    return command(listener, "LISTEN " NOTICE_CHANNEL, failure);
}

/* Whether the connection, if there is one, has something to read. */
static bool await_input(struct postgres_listener *listener, int milliseconds)
{
    struct pollfd sources[] = {{.fd = PQsocket(listener->connection.handle), .events = POLLIN},
                               {.fd = listener->stop_event, .events = POLLIN}};
    return poll(sources, 2, milliseconds) > 0 && sources[0].revents;
}

static void reconnect(struct postgres_listener *listener)
{
    if (begin_listening(listener, &(struct failure){0}) != ERR_NONE) {
        await_input(listener, RECONNECT_MILLISECONDS);
        return;
    }
    tell(listener, NOTICE_RECONNECTED, "");
    listener->unreachable = false;
    log_line("the database is back");
}

static void relay(struct postgres_listener *listener)
{
    for (PGnotify *notice; (notice = PQnotifies(listener->connection.handle)); PQfreemem(notice))
        if (*notice->extra)
            tell(listener, (enum notice)notice->extra[0], notice->extra + 1);
    if (await_input(listener, PING_MILLISECONDS) && PQconsumeInput(listener->connection.handle))
        return;
    struct failure failure;
    if (listener->stopping || command(listener, "SELECT 1", &failure) == ERR_NONE)
        return;
    listener->unreachable = true;
    log_line("lost the database, and reconnecting. %s", failure.error.message);
}

static void *listen_until_stopped(void *argument)
{
    struct postgres_listener *listener = argument;
    while (!listener->stopping) {
        if (listener->connection.handle)
            relay(listener);
        else
            reconnect(listener);
    }
    return NULL;
}

enum error_code postgres_listener_start(struct postgres_listener *listener, const char *url,
                                        struct failure *failure)
{
    *listener = (struct postgres_listener){.url = url, .lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(begin_listening(listener, failure));
    listener->stop_event = eventfd(0, EFD_CLOEXEC);
    if (listener->stop_event >= 0 &&
        pthread_create(&listener->thread, NULL, listen_until_stopped, listener) == 0)
        return ERR_NONE;
    close(listener->stop_event);
    postgres_disconnect(&listener->connection);
    return failure_set(failure, FAILURE_INTERNAL, "", "Cannot start a thread.");
}

void postgres_listener_subscribe(struct postgres_listener *listener, struct subscriber subscriber)
{
    pthread_mutex_lock(&listener->lock);
    listener->subscriber = subscriber;
    pthread_mutex_unlock(&listener->lock);
}

void postgres_listener_stop(struct postgres_listener *listener)
{
    listener->stopping = true;
    eventfd_write(listener->stop_event, 1);
    pthread_join(listener->thread, NULL);
    close(listener->stop_event);
    postgres_disconnect(&listener->connection);
}
