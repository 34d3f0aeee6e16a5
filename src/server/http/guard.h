/* What a request's headers must satisfy before its body is read. */
#pragma once

#include "server/base/failure.h"

#include <stdbool.h>
#include <stddef.h>

/* A header that is absent is NULL. */
struct headers {
    const char *host, *origin, *content_type, *content_encoding, *transfer_encoding, *expect;
    const char *idempotency_key;
    bool respond_async; /* among the preferences of any Prefer header */
    size_t content_length;
    int length_headers; /* Content-Length and Transfer-Encoding together */
};

void headers_note(struct headers *headers, const char *name, const char *value);

/* Whether a Host header, with or without a port, names this machine and can name no other. */
bool host_is_loopback(const char *host);

/* Refuses a body whose end is ambiguous, which a gateway might read differently. */
enum error_code guard_framing(const struct headers *headers, struct failure *failure);

/* Keeps web pages of other sites out: by Origin, and on loopback by Host against DNS rebinding. */
enum error_code guard_caller(const struct headers *headers, bool loopback, struct failure *failure);

/* Refuses a body that says it is something other than plain JSON. */
enum error_code guard_media_type(const struct headers *headers, struct failure *failure);
