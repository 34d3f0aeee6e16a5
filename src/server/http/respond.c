#include "server/http/respond.h"

#include "server/base/log.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/problem.h"

#include <stdio.h>

enum { LONGEST_PREFIX = 200, LONGEST_HEADER_LIST = 1000 };

struct header {
    const char *name;
    const char *value; /* NULL leaves the header out */
};

/* A list that ends in {0}. */
#define HEADERS(...) ((const struct header[]){__VA_ARGS__, {0}})

static bool add_headers(struct MHD_Response *response, const struct header *headers)
{
    for (; headers->name; headers++)
        if (headers->value && !MHD_add_response_header(response, headers->name, headers->value))
            return false;
    return true;
}

static bool add_common_headers(const struct recipient *to, struct MHD_Response *response)
{
    static const char EXPOSED[] =
        "Location, Retry-After, X-Request-Id, Preference-Applied, WWW-Authenticate, Allow";
    const bool cors = to->admitted_by_cors;
    return add_headers(response,
                       /* Replies quote their callers, so no browser may take one for a page. */
                       HEADERS({"X-Content-Type-Options", "nosniff"},
                               {"X-Request-Id", to->request_id},
                               {"Vary", to->varies_by_origin ? "Origin" : NULL},
                               {"Access-Control-Allow-Origin", cors ? to->headers->origin : NULL},
                               {"Access-Control-Expose-Headers", cors ? EXPOSED : NULL},
                               {"Connection", to->last_on_connection ? "close" : NULL}));
}

static enum MHD_Result queue(struct recipient *to, unsigned status, struct MHD_Response *response,
                             const struct header *headers)
{
    if (!response)
        return MHD_NO;
    const bool queued = add_headers(response, headers) && add_common_headers(to, response) &&
                        MHD_queue_response(to->connection, status, response);
    MHD_destroy_response(response);
    to->status = queued ? status : 0;
    return queued ? MHD_YES : MHD_NO;
}

/* NULL if the body is cut short for lack of memory. */
static struct MHD_Response *response_of(const struct buffer *body)
{
    return buffer_status(body) == ERR_NONE
               ? MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_PERSISTENT)
               : NULL;
}

/* The page may load and call only this daemon, and has no way to turn text into markup or code. */
static const char CONSOLE_POLICY[] =
    "default-src 'none'; script-src 'self' '%s'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

enum MHD_Result respond_file(struct recipient *to, const struct console_file *file)
{
    char policy[sizeof CONSOLE_POLICY + 64];
    (void)snprintf(policy, sizeof policy, CONSOLE_POLICY, CONSOLE_BOOT_DIGEST);
    /* The header is a list, in which a gateway that compresses marks each tag as weak. */
    const char *held = to->headers->if_none_match;
    const bool unchanged = held && (strstr(held, file->etag) || strcmp(held, "*") == 0);
    /* libmicrohttpd sends no body with a 304. */
    return queue(
        to, unchanged ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
        MHD_create_response_from_buffer(file->size, (void *)file->bytes, MHD_RESPMEM_PERSISTENT),
        HEADERS({"Content-Type", file->media_type}, {"ETag", file->etag},
                {"Cache-Control", "no-cache"}, {"Content-Security-Policy", policy}));
}

enum MHD_Result respond_content(struct recipient *to, const char *media_type,
                                const struct buffer *body)
{
    return queue(to, body->size ? MHD_HTTP_OK : MHD_HTTP_NO_CONTENT, response_of(body),
                 HEADERS({"Content-Type", body->size ? media_type : NULL}));
}

/* The path that a gateway has taken off. One that could lead to another host is ignored. */
static struct text path_prefix(const struct headers *headers)
{
    const char *prefix = headers->forwarded_prefix;
    if (!header_is_plain(prefix, "/-._~%", LONGEST_PREFIX) || *prefix != '/' ||
        strstr(prefix, "//"))
        return (struct text){"", 0};
    const size_t length = strlen(prefix);
    return (struct text){prefix, length - (prefix[length - 1] == '/')};
}

enum MHD_Result respond_accepted(struct recipient *to, const struct job *job, struct buffer *out)
{
    const struct text prefix = path_prefix(to->headers);
    char location[LONGEST_PREFIX + sizeof "/jobs/" + ID_SIZE];
    (void)snprintf(location, sizeof location, "%.*s/jobs/%s", (int)prefix.size, prefix.data,
                   job->id);
    schema_write(&job_summary_schema, job, &(struct writer){.out = out});
    return queue(to, MHD_HTTP_ACCEPTED, response_of(out),
                 HEADERS({"Content-Type", "application/json"}, {"Location", location},
                         {"Preference-Applied", "respond-async"}));
}

enum MHD_Result respond_events(struct recipient *to, struct MHD_Response *events)
{
    return queue(to, MHD_HTTP_OK, events,
                 HEADERS({"Content-Type", "text/event-stream"}, {"Cache-Control", "no-store"},
                         {"X-Accel-Buffering", "no"})); /* or nginx holds events back */
}

enum MHD_Result respond_preflight(struct recipient *to)
{
    const char *wanted = to->headers->preflight_headers;
    const bool plain = header_is_plain(wanted, "-_, ", LONGEST_HEADER_LIST);
    return queue(to, MHD_HTTP_NO_CONTENT, response_of(&(struct buffer){0}),
                 HEADERS({"Access-Control-Allow-Methods", "GET, POST, DELETE"},
                         {"Access-Control-Allow-Headers", plain ? wanted : NULL},
                         {"Access-Control-Allow-Private-Network", "true"},
                         {"Access-Control-Max-Age", "600"}));
}

enum MHD_Result respond_failure(struct recipient *to, const struct failure *failure,
                                const char *allow, struct buffer *out)
{
    const enum failure_kind kind = failure->kind;
    if (kind == FAILURE_INTERNAL || kind == FAILURE_STORAGE_FULL)
        log_line("request %s failed. %s", to->request_id, failure->error.message);
    problem_write(failure, &(struct writer){.out = out});
    const bool passing = kind == FAILURE_BUSY || kind == FAILURE_UNAVAILABLE;
    return queue(to, kind, response_of(out),
                 HEADERS({"Content-Type", "application/problem+json"},
                         {"Retry-After", passing ? "1" : NULL},
                         {"Allow", kind == FAILURE_METHOD ? allow : NULL},
                         {"WWW-Authenticate", kind == FAILURE_NO_KEY ? "Bearer" : NULL}));
}
