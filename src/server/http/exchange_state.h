/* An exchange, as the files that take it through its stages see it. It belongs to libmicrohttpd's
 * thread, or to a worker while its connection is suspended. */
#pragma once

#include "server/http/exchange.h"
#include "server/http/respond.h"
#include "server/http/router.h"
#include "server/http/upload.h"
#include "server/http/visit.h"

enum { LONGEST_REQUEST_ID = 128 };

enum stage { RECEIVING, REFUSED, ANSWERED, ACCEPTED, PREFLIGHT };

struct exchange {
    struct work work; /* first, so that the pool's pointer is one to the exchange */
    struct exchange_context *context;
    struct recipient to;
    char request_id[LONGEST_REQUEST_ID + 1];
    struct key key;
    struct watched *watched;
    enum stage stage;
    bool under_way, owed;
    struct headers headers;
    struct routing routing;
    struct visit visit;
    struct share share;
    struct upload upload;
    struct request request;
    struct parameter parameters[MAX_PARAMETERS + 1];
    struct buffer reply;
    struct job job; /* once it is accepted */
    struct failure failure;
};

/* Call before keeping a request waiting, so that a daemon that stops still answers it. */
static inline void owe_reply(struct exchange *exchange)
{
    exchange->context->owed += !exchange->owed;
    exchange->owed = true;
}
