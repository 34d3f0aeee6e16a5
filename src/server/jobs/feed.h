/* A job's changes as server-sent events, for one follower. */
#pragma once

#include "server/store/jobs.h"

struct feed {
    const char *owner;
    char id[ID_SIZE];
    struct job shown; /* its id is empty until the first event */
    bool ended;
};

/* Appends the events since the last read. False if the store did not answer. */
bool feed_read(struct feed *feed, struct database *database, struct buffer *out);

/* Appends a comment, which keeps gateways from closing a quiet stream. */
void feed_heartbeat(struct buffer *out);
