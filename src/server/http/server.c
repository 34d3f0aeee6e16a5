#include "server/http/server.h"

#include "server/endpoints/metrics.h"
#include "server/http/exchange.h"
#include "server/http/watch.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FLUSH_SECONDS = 2, SURPLUS_CONNECTIONS = 64 };

struct server {
    struct exchange_context context;
    struct watch watch;
    struct MHD_Daemon *daemon;
};

static void track_connection(void *watch, struct MHD_Connection *connection, void **watched,
                             enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *watched = watch_add(
            watch,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*watched)
        watch_remove(watch, *watched);
}

/* Decoding %00 would cut the text short, so such text stays encoded and matches nothing. */
static size_t unescape(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

/* poll, because with epoll libmicrohttpd misses most aborted uploads. */
static struct MHD_Daemon *start_daemon(struct server *server, int socket, int connections)
{
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, connections + SURPLUS_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_end, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)track_connection, &server->watch},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)unescape, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
                            exchange_step, &server->context, MHD_OPTION_ARRAY, options,
                            MHD_OPTION_END);
}

static void server_free(struct server *server)
{
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        pool_free(server->context.pools[lane]);
    streams_destroy(&server->context.streams);
    watch_destroy(&server->watch);
    free(server);
}

struct server *server_start(const struct listener *listener, const struct service *service,
                            struct job_changes *changes, struct server_options options)
{
    struct server *server = malloc(sizeof *server);
    if (!server)
        return NULL;
    *server = (struct server){.context = {.service = *service,
                                          .keys = options.keys,
                                          .logs_requests = options.logs_requests,
                                          .sites = options.sites}};
    watch_init(&server->watch, options.transfer_seconds, options.connections);
    bool staffed = streams_init(&server->context.streams, service->database, changes, options.keys);
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++) {
        server->context.pools[lane] = pool_create(service->cores, options.queue);
        staffed &= server->context.pools[lane] != NULL;
    }
    server->daemon = staffed ? start_daemon(server, listener->socket, options.connections) : NULL;
    if (server->daemon)
        return server;
    server_free(server);
    return NULL;
}

static void measure(struct server *server)
{
    struct metrics *metrics = server->context.service.metrics;
    metrics->streams = server->context.streams.count;
    metrics->connections = server->watch.count;
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++) {
        const struct pool_load load = pool_load_of(server->context.pools[lane]);
        metrics->running[lane] = load.running;
        metrics->waiting[lane] = load.waiting;
    }
}

bool server_tick(struct server *server)
{
    watch_sweep(&server->watch, clock_seconds());
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        pool_sweep(server->context.pools[lane]);
    gate_review(server->context.service.gate);
    streams_tick(&server->context.streams);
    measure(server);
    return server->context.under_way > server->context.streams.count;
}

static void await_replies(struct server *server, double seconds)
{
    const double deadline = clock_seconds() + seconds;
    while (server->context.owed > 0 && clock_seconds() < deadline) {
        server_tick(server);
        usleep(SERVER_TICK_MILLISECONDS * 1000);
    }
}

void server_close(struct server *server)
{
    server->context.closed = true;
    streams_close(&server->context.streams);
}

void server_stop(struct server *server)
{
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        pool_close(server->context.pools[lane]);
    const int socket = MHD_quiesce_daemon(server->daemon);
    shutdown(socket, SHUT_RDWR); /* refuses callers now, though it cannot be closed yet */
    watch_cancel_all(&server->watch);
    gate_review(server->context.service.gate);
    /* libmicrohttpd aborts if it is stopped with a connection still suspended. */
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        pool_join(server->context.pools[lane]);
    await_replies(server, FLUSH_SECONDS);
    MHD_stop_daemon(server->daemon);
    close(socket);
    server_free(server);
}
