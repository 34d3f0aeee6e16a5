/* Takes a request through parsing, validation, running, writing the reply and storing its model. */
#pragma once

#include "server/endpoints/endpoint.h"

struct request {
    const struct endpoint *endpoint;
    struct share *share; /* it names the owner, and says if the request is cancelled */
    struct buffer body;  /* freed as soon as it is parsed */
    bool compressed;     /* until decode_body() */
    bool packed_reply;   /* its arrays of numbers are written in base64 */
    struct media media;
    const struct parameter *parameters;
    int parameter_count;
    double received; /* on clock_seconds() */

    /* For the log, once it has run: */
    const char *status; /* the solver's, or NULL */
    struct timing timing;

    /* For a job, and otherwise NULL: */
    void (*report)(void *listener, const struct progress *progress);
    void *listener;
    struct new_model *model_out; /* receives the model, which is then not stored */
};

/* Call first: makes the body plain, and a file UTF-8, or returns false and fills *failure. */
bool decode_body(const struct service *service, struct request *request, struct failure *failure);

/* Appends the JSON reply to out, or returns false and fills *failure. */
bool execute(const struct service *service, struct request *request, struct buffer *out,
             struct failure *failure);

/* Runs a solving request up to where the solver first looks for a cancellation, which is after it
 * has checked its input. Stores nothing and keeps the body. False if the request is refused. */
bool rehearse(const struct service *service, struct request *request, struct failure *failure);
