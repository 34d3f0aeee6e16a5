/* Queues replies. Each buffer must last until the request is complete. */
#pragma once

#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/store/jobs.h"

#include <microhttpd.h>

/* 200, or 204 if json is empty. */
enum MHD_Result respond_json(struct MHD_Connection *connection, const struct buffer *json);

/* 202, with the job written to out. */
enum MHD_Result respond_accepted(struct MHD_Connection *connection, const struct job *job,
                                 struct buffer *out);

/* Takes over the response. */
enum MHD_Result respond_events(struct MHD_Connection *connection, struct MHD_Response *events);

/* Writes the problem details to out. allow lists the methods for FAILURE_METHOD. */
enum MHD_Result respond_failure(struct MHD_Connection *connection, const struct failure *failure,
                                const char *allow, struct buffer *out);
