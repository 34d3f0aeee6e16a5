/* The request headers that the daemon reads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A header that is absent is NULL. */
struct headers {
    const char *host, *origin, *fetch_site, *authorization;
    const char *forwarded_host, *forwarded_prefix, *request_id;
    const char *preflight_method, *preflight_headers;
    const char *content_type, *content_encoding, *transfer_encoding, *expect;
    const char *idempotency_key, *if_none_match;
    bool respond_async; /* among the preferences of any Prefer header */
    bool packed;        /* likewise */
    size_t content_length;
    int length_headers;   /* Content-Length and Transfer-Encoding together */
    const char *repeated; /* the name of a header that came twice, and must not */
    const char *misnamed; /* a name with a blank, which libmicrohttpd takes for another header */
};

void headers_note(struct headers *headers, const char *name, const char *value);

/* Whether text has 1 to `longest` characters, each an ASCII letter, a digit or one of `others`.
 * Only such text goes from a request into a reply's header. text may be NULL. */
bool header_is_plain(const char *text, const char *others, size_t longest);
