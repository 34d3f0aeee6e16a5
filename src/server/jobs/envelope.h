/* What a job keeps of a request beside its body: the content type on one line, and then each name
 * and value of the query on one, with %XX for a byte that is not plain. Plain JSON needs none. */
#pragma once

#include "server/endpoints/execute.h"

struct envelope {
    struct buffer text;
    struct parameter parameters[MAX_PARAMETERS];
};

/* The parameters are sorted, so that their order makes no other request. */
void envelope_write(const struct request *request, struct buffer *out);

/* Decodes the text in place, and points the request into it. */
void envelope_open(struct envelope *envelope, struct request *request);
