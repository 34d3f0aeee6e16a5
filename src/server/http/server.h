/* The HTTP server: one thread that only moves bytes, and a pool of workers for each lane. */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/http/listener.h"
#include "server/jobs/changes.h"

struct server_limits {
    int queue;
    size_t max_body;
};

struct server;

/* Takes over the listener's socket. NULL if threads or memory ran out. */
struct server *server_start(const struct listener *listener, const struct service *service,
                            const struct job_changes *changes, struct server_limits limits);

/* Call every SERVER_TICK_MILLISECONDS. Returns whether any work is running or waiting. */
bool server_tick(struct server *server);

enum { SERVER_TICK_MILLISECONDS = 50 };

/* Takes no more work, gives what is admitted a few seconds, answers the rest with 503, and frees
 * the server. */
void server_stop(struct server *server);
