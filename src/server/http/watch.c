#include "server/http/watch.h"

#include "core/base/task.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

void watch_init(struct watch *watch, double transfer_seconds, int most_connections)
{
    watch->most_connections = most_connections;
    watch->transfer_seconds = transfer_seconds;
    pthread_mutex_init(&watch->lock, NULL);
    watch->count = 0;
    LIST_INIT(&watch->connections);
}

void watch_destroy(struct watch *watch)
{
    pthread_mutex_destroy(&watch->lock);
}

struct watched *watch_add(struct watch *watch, int socket)
{
    struct watched *watched = calloc(1, sizeof *watched);
    if (!watched)
        return NULL;
    watched->socket = socket;
    watched->transfer_seconds = watch->transfer_seconds;
    watch_idle(watched);
    pthread_mutex_lock(&watch->lock);
    LIST_INSERT_HEAD(&watch->connections, watched, link);
    watched->surplus = ++watch->count > watch->most_connections;
    pthread_mutex_unlock(&watch->lock);
    return watched;
}

void watch_remove(struct watch *watch, struct watched *watched)
{
    pthread_mutex_lock(&watch->lock);
    LIST_REMOVE(watched, link);
    watch->count--;
    pthread_mutex_unlock(&watch->lock);
    free(watched);
}

void watch_transfer(struct watched *watched)
{
    watched->idle_since = INFINITY;
    watched->deadline = clock_seconds() + watched->transfer_seconds;
}

void watch_idle(struct watched *watched)
{
    watched->idle_since = clock_seconds();
    watched->deadline = watched->idle_since + HEADER_SECONDS;
}

void watch_work(struct watched *watched)
{
    watched->deadline = INFINITY;
}

static bool has_event(const struct watched *watched, short event)
{
    struct pollfd probe = {.fd = watched->socket, .events = event};
    return poll(&probe, 1, 0) > 0;
}

static bool must_make_room(const struct watch *watch, const struct watched *watched, double now)
{
    return watch->count >= watch->most_connections &&
           now > watched->idle_since + CROWDED_IDLE_SECONDS && !has_event(watched, POLLIN);
}

void watch_sweep(struct watch *watch, double now)
{
    pthread_mutex_lock(&watch->lock);
    for (struct watched *each = LIST_FIRST(&watch->connections); each;
         each = LIST_NEXT(each, link)) {
        const double deadline = each->deadline;
        if (now > deadline || must_make_room(watch, each, now)) {
            each->cut_off = true;
            shutdown(each->socket, SHUT_RDWR);
        } else if (isinf(deadline) && has_event(each, POLLRDHUP)) {
            each->hung_up = true;
            each->cancelled = true;
        }
    }
    pthread_mutex_unlock(&watch->lock);
}

void watch_cancel_all(struct watch *watch)
{
    pthread_mutex_lock(&watch->lock);
    for (struct watched *each = LIST_FIRST(&watch->connections); each; each = LIST_NEXT(each, link))
        each->cancelled = true;
    pthread_mutex_unlock(&watch->lock);
}
