/* What libmicrohttpd does not notice: a client that hangs up while its connection is suspended, and
 * one that sends or reads so slowly that it is never idle. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

struct watched {
    int socket;
    _Atomic double
        deadline; /* of the transfer under way; INFINITY while a worker has the request */
    _Atomic double idle_since; /* INFINITY once a request's headers are in */
    double transfer_seconds;
    bool surplus; /* past the limit: it serves one probe or one refusal */
    atomic_bool cancelled, hung_up, cut_off;
    LIST_ENTRY(watched) link;
};

struct watch {
    double transfer_seconds;
    int most_connections;
    atomic_int count;
    pthread_mutex_t lock;
    LIST_HEAD(, watched) connections;
};

void watch_init(struct watch *watch, double transfer_seconds, int most_connections);
void watch_destroy(struct watch *watch);

/* NULL without memory. Remove a connection before its socket is closed. */
struct watched *watch_add(struct watch *watch, int socket);
void watch_remove(struct watch *watch, struct watched *watched);

/* Gives the client its time for the next transfer: a body or a reply. */
void watch_transfer(struct watched *watched);
void watch_work(struct watched *watched);

/* Gives it its time to send the next request's headers. */
void watch_idle(struct watched *watched);

/* Above the 60 s for which gateways keep a connection. */
enum { IDLE_SECONDS = 75, HEADER_SECONDS = IDLE_SECONDS + 15 };

/* For while no further connection can be accepted. */
enum { CROWDED_IDLE_SECONDS = 1 };

/* Cancels the work of clients that hung up, cuts off transfers that are past their deadline, and
 * closes idle connections that keep others out. */
void watch_sweep(struct watch *watch, double now);

void watch_cancel_all(struct watch *watch);
