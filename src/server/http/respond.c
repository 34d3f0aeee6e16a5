#include "server/http/respond.h"

#include "server/base/log.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/problem.h"

#include <stdio.h>

static struct MHD_Response *response_of(const struct buffer *body, const char *media_type)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_PERSISTENT);
    if (response && body->size > 0) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
        /* Replies quote their callers, so no browser may take one for a page. */
        MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    }
    return response;
}

static enum MHD_Result queue(struct MHD_Connection *connection, unsigned status,
                             struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    const enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result respond_json(struct MHD_Connection *connection, const struct buffer *json)
{
    return queue(connection, json->size ? MHD_HTTP_OK : MHD_HTTP_NO_CONTENT,
                 response_of(json, "application/json"));
}

enum MHD_Result respond_accepted(struct MHD_Connection *connection, const struct job *job,
                                 struct buffer *out)
{
    char location[sizeof "/jobs/" + ID_SIZE];
    (void)snprintf(location, sizeof location, "/jobs/%s", job->id);
    schema_write(&job_summary_schema, job, &(struct writer){.out = out});
    struct MHD_Response *response = response_of(out, "application/json");
    if (response) {
        MHD_add_response_header(response, MHD_HTTP_HEADER_LOCATION, location);
        MHD_add_response_header(response, "Preference-Applied", "respond-async");
    }
    return queue(connection, MHD_HTTP_ACCEPTED, response);
}

enum MHD_Result respond_events(struct MHD_Connection *connection, struct MHD_Response *events)
{
    MHD_add_response_header(events, MHD_HTTP_HEADER_CONTENT_TYPE, "text/event-stream");
    MHD_add_response_header(events, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(events, "X-Accel-Buffering", "no"); /* or nginx holds events back */
    return queue(connection, MHD_HTTP_OK, events);
}

enum MHD_Result respond_failure(struct MHD_Connection *connection, const struct failure *failure,
                                const char *allow, struct buffer *out)
{
    if (failure->kind == FAILURE_INTERNAL || failure->kind == FAILURE_STORAGE_FULL)
        log_line("%s", failure->error.message);
    problem_write(failure, &(struct writer){.out = out});
    struct MHD_Response *response = response_of(out, "application/problem+json");
    if (response && (failure->kind == FAILURE_BUSY || failure->kind == FAILURE_UNAVAILABLE))
        MHD_add_response_header(response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
    if (response && failure->kind == FAILURE_METHOD)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, allow);
    return queue(connection, failure->kind, response);
}
