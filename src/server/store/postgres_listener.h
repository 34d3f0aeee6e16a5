/* The connection on which notices arrive, and its thread. It also watches over the server: while it
 * is reconnecting, other callers fail at once instead of each waiting for a time-out. */
#pragma once

#include "server/store/postgres_connection.h"

#include <pthread.h>

#define NOTICE_CHANNEL "convexd"

struct postgres_listener {
    const char *url;
    struct connection connection;
    atomic_bool unreachable, stopping;
    int stop_event;
    pthread_t thread;
    pthread_mutex_t lock; /* of subscriber */
    struct subscriber subscriber;
};

enum error_code postgres_listener_start(struct postgres_listener *listener, const char *url,
                                        struct failure *failure);
void postgres_listener_subscribe(struct postgres_listener *listener, struct subscriber subscriber);
void postgres_listener_stop(struct postgres_listener *listener);
