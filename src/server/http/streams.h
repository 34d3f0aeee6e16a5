/* Event streams. One with nothing to send is suspended and parked, so it costs no thread. */
#pragma once

#include "server/http/keys.h"
#include "server/http/watch.h"
#include "server/jobs/changes.h"
#include "server/store/database.h"
#include "server/work/pool.h"

#include <microhttpd.h>

/* Past MAX_STREAMS, each owner can still have ASSURED_STREAMS. */
enum { MAX_STREAMS = 512, ASSURED_STREAMS = 16 };

struct streams {
    struct database *database;
    struct job_changes *changes;
    struct keys *keys;
    struct core_budget one_thread;
    struct pool *readers;
    atomic_int count;
    LIST_HEAD(, stream) all; /* for libmicrohttpd's thread alone */
    pthread_mutex_t lock;    /* of the rest */
    LIST_HEAD(, stream) parked;
    bool closed;
};

/* False if threads or memory ran out. Destroy it either way. */
bool streams_init(struct streams *streams, struct database *database, struct job_changes *changes,
                  struct keys *keys);
void streams_destroy(struct streams *streams);

/* A reply that follows the job, or NULL if there are too many. It adds what it sends to *bytes_out.
 */
struct MHD_Response *streams_open(struct streams *streams, struct MHD_Connection *connection,
                                  struct watched *watched, const struct key *key, const char *id,
                                  size_t *bytes_out);

/* Wakes the streams that have news, are due a heartbeat, or have lost their client or key. */
void streams_tick(struct streams *streams);

/* Ends all streams. None is suspended afterwards. */
void streams_close(struct streams *streams);
