/* Queues replies. Each buffer must last until the request is complete. */
#pragma once

#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/endpoints/console.h"
#include "server/http/headers.h"
#include "server/store/jobs.h"

#include <microhttpd.h>

/* Where a reply goes, and what every reply to it carries. */
struct recipient {
    struct MHD_Connection *connection;
    const struct headers *headers;
    const char *request_id;
    bool varies_by_origin, admitted_by_cors;
    bool last_on_connection;
    unsigned status; /* once a reply is queued */
};

/* 200, or 204 if body is empty. */
enum MHD_Result respond_content(struct recipient *to, const char *media_type,
                                const struct buffer *body);

/* 200, or 304 if the browser holds the file. */
enum MHD_Result respond_file(struct recipient *to, const struct console_file *file);

/* 202, with the job written to out. */
enum MHD_Result respond_accepted(struct recipient *to, const struct job *job, struct buffer *out);

/* Takes over the response. */
enum MHD_Result respond_events(struct recipient *to, struct MHD_Response *events);

/* 204, to a browser that asks what it may send. */
enum MHD_Result respond_preflight(struct recipient *to);

/* Writes the problem details to out. allow lists the methods for FAILURE_METHOD. */
enum MHD_Result respond_failure(struct recipient *to, const struct failure *failure,
                                const char *allow, struct buffer *out);
