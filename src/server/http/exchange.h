/* One request and its reply, from the first header to the last byte sent. */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/http/sites.h"
#include "server/http/streams.h"
#include "server/work/pool.h"

#include <microhttpd.h>

/* What all exchanges share. */
struct exchange_context {
    struct service service;
    struct pool *pools[LANE_IMMEDIATE];
    struct streams streams;
    struct keys *keys;
    struct site_policy sites;
    bool logs_requests;
    atomic_bool closed;   /* to requests that have not begun, but for those that anyone may send */
    atomic_int under_way; /* requests that passed the checks of their headers */
    atomic_int owed;      /* replies not yet sent to requests that we have kept waiting */
};

/* libmicrohttpd's callbacks. context is a struct exchange_context, and the connection's socket
 * context is its struct watched. */
enum MHD_Result exchange_step(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state);
void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason);
