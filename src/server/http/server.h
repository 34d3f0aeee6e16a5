/* The HTTP server: one thread that only moves bytes, and a pool of workers for each lane. */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/http/keys.h"
#include "server/http/listener.h"
#include "server/http/sites.h"
#include "server/jobs/changes.h"

/* Half of this is read at a time, but all of it is cleared after each request. */
enum { CONNECTION_BYTES = 128 << 10 };

struct server_options {
    int queue, connections;
    double transfer_seconds;
    bool logs_requests;
    struct keys *keys;
    struct site_policy sites;
};

struct server;

/* Takes over the listener's socket. NULL if threads or memory ran out. */
struct server *server_start(const struct listener *listener, const struct service *service,
                            struct job_changes *changes, struct server_options options);

/* Call every SERVER_TICK_MILLISECONDS. Returns whether any request but a stream is under way. */
bool server_tick(struct server *server);

enum { SERVER_TICK_MILLISECONDS = 50 };

/* Ends the event streams, and answers new requests with 503. Those under way go on. */
void server_close(struct server *server);

/* Call after server_close(). Answers what is still under way with 503, and frees the server. */
void server_stop(struct server *server);
