#include "server/http/exchange.h"

#include "server/endpoints/execute.h"
#include "server/http/guard.h"
#include "server/http/respond.h"
#include "server/http/router.h"
#include "server/http/upload.h"
#include "server/http/visit.h"
#include "server/jobs/submit.h"

#include <stdlib.h>

enum { MAX_PARAMETERS = 32, LONGEST_REQUEST_ID = 128 };

enum stage { RECEIVING, REFUSED, ANSWERED, ACCEPTED, PREFLIGHT };

struct exchange {
    struct work work; /* first, so that the pool's pointer is one to the exchange */
    struct exchange_context *context;
    struct recipient to;
    char request_id[LONGEST_REQUEST_ID +
                    1]; /* a copy, since it is logged when the headers are gone */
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
    struct parameter parameters[MAX_PARAMETERS];
    struct buffer reply;
    struct job job; /* once it is accepted */
    struct failure failure;
};

static enum MHD_Result note_header(void *headers, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    headers_note(headers, name, value);
    return MHD_YES;
}

/* No table has MAX_PARAMETERS fields, so a query that is cut short here is refused anyway. */
static enum MHD_Result note_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    struct exchange *exchange = context;
    int *count = &exchange->request.parameter_count;
    exchange->parameters[(*count)++] = (struct parameter){name, value ? value : ""};
    return *count < MAX_PARAMETERS ? MHD_YES : MHD_NO;
}

static enum error_code check_size(struct exchange *exchange, size_t size)
{
    if (size <= exchange->context->service.max_body)
        return ERR_NONE;
    return failure_set(
        &exchange->failure, FAILURE_TOO_LARGE, "",
        "The body is over the limit of %zu bytes. Send arrays packed or sparse, or raise "
        "--max-body.",
        exchange->context->service.max_body);
}

static enum error_code accept_caller(struct exchange *exchange)
{
    struct exchange_context *context = exchange->context;
    TRY(keys_identify(context->keys, exchange->headers.authorization, &exchange->key,
                      &exchange->failure));
    if (context->closed && exchange->routing.route->endpoint->lane != LANE_IMMEDIATE)
        return fail_for_shutdown(&exchange->failure);
    exchange->under_way = true;
    context->under_way++;
    return ERR_NONE;
}

static enum error_code accept_headers(struct exchange *exchange, const char *method,
                                      const char *path)
{
    TRY(sites_guard(&exchange->context->sites, &exchange->headers, &exchange->failure));
    if (strcmp(method, "OPTIONS") == 0 && exchange->headers.preflight_method) {
        exchange->stage = PREFLIGHT;
        return ERR_NONE;
    }
    TRY(route_request(method, path, &exchange->routing, &exchange->failure));
    if (exchange->routing.route->audience != ANYONE)
        TRY(accept_caller(exchange));
    exchange->request.endpoint = exchange->routing.route->endpoint;
    if (exchange->request.endpoint->body) {
        TRY(guard_media_type(&exchange->headers, &exchange->failure));
        exchange->request.compressed = body_is_gzip(&exchange->headers);
        exchange->upload.declared = exchange->headers.content_length;
    } else {
        share_favour(&exchange->share);
    }
    if (*exchange->routing.id)
        note_parameter(exchange, MHD_GET_ARGUMENT_KIND, "id", exchange->routing.id);
    MHD_get_connection_values(exchange->to.connection, MHD_GET_ARGUMENT_KIND, note_parameter,
                              exchange);
    return check_size(exchange, exchange->headers.content_length);
}

static enum MHD_Result refuse(struct exchange *exchange)
{
    exchange->reply = buffer_create(&exchange->context->unlimited);
    return respond_failure(&exchange->to, &exchange->failure, exchange->routing.allow,
                           &exchange->reply);
}

static enum MHD_Result stream_events(struct exchange *exchange)
{
    struct MHD_Response *events =
        streams_open(&exchange->context->streams, exchange->to.connection, exchange->watched,
                     &exchange->key, exchange->routing.id);
    if (events)
        return respond_events(&exchange->to, events);
    failure_set(&exchange->failure, FAILURE_BUSY, "",
                "%d event streams are open already. Close some, or poll the job.", MAX_STREAMS);
    return refuse(exchange);
}

static enum MHD_Result respond(struct exchange *exchange)
{
    watch_transfer(exchange->watched);
    exchange->to.last_on_connection = *exchange->context->service.stopping;
    if (exchange->stage == PREFLIGHT)
        return respond_preflight(&exchange->to);
    if (exchange->stage == ACCEPTED) {
        exchange->reply = buffer_create(&exchange->context->unlimited);
        return respond_accepted(&exchange->to, &exchange->job, &exchange->reply);
    }
    if (exchange->stage != ANSWERED)
        return refuse(exchange);
    const struct endpoint *endpoint = exchange->request.endpoint;
    const char *media_type = endpoint->media_type ? endpoint->media_type : "application/json";
    return endpoint->streams_events ? stream_events(exchange)
                                    : respond_content(&exchange->to, media_type, &exchange->reply);
}

/* Most clients read no reply until they have sent their body, so a refused one is discarded. */
static bool worth_draining(const struct exchange *exchange, size_t size)
{
    return size <= 2 * exchange->context->service.max_body;
}

static void address_reply(struct exchange *exchange)
{
    const struct site_policy *sites = &exchange->context->sites;
    struct recipient *to = &exchange->to;
    to->headers = &exchange->headers;
    to->varies_by_origin = *sites->origins != '\0';
    to->admitted_by_cors = sites_admit(sites, to->headers->origin);
    to->request_id = exchange->request_id;
    if (header_is_plain(to->headers->request_id, "-_.:=+/@", LONGEST_REQUEST_ID))
        memcpy(exchange->request_id, to->headers->request_id, strlen(to->headers->request_id) + 1);
    else
        id_create(exchange->request_id);
}

static enum MHD_Result begin(struct exchange *exchange, const char *method, const char *path)
{
    struct headers *headers = &exchange->headers;
    watch_transfer(exchange->watched);
    visit_begin(&exchange->visit, method, path);
    MHD_get_connection_values(exchange->to.connection, MHD_HEADER_KIND, note_header, headers);
    address_reply(exchange);
    const bool framed = guard_framing(headers, &exchange->failure) == ERR_NONE;
    if (framed && accept_headers(exchange, method, path) == ERR_NONE)
        return MHD_YES;
    exchange->stage = REFUSED;
    if (framed && !headers->expect && worth_draining(exchange, headers->content_length))
        return MHD_YES;
    return respond(exchange); /* a reply this early also closes the connection */
}

static void owe_reply(struct exchange *exchange)
{
    exchange->context->owed += !exchange->owed;
    exchange->owed = true;
}

static enum error_code accept_upload(struct exchange *exchange, const char *bytes, size_t *count)
{
    TRY(check_size(exchange, exchange->visit.bytes_in + *count));
    if (exchange->request.endpoint->body)
        TRY(upload_keep(&exchange->upload, bytes, count, &exchange->failure));
    return ERR_NONE;
}

/* Leaves in *left what is to be offered again. */
static enum MHD_Result receive(struct exchange *exchange, const char *bytes, size_t *left)
{
    size_t taken = *left;
    if (exchange->stage == RECEIVING && accept_upload(exchange, bytes, &taken) != ERR_NONE) {
        exchange->stage = REFUSED;
        buffer_free(&exchange->request.body);
        share_weigh(&exchange->share, 0);
    }
    if (exchange->upload.parked)
        owe_reply(exchange);
    *left -= taken;
    exchange->visit.bytes_in += taken;
    return worth_draining(exchange, exchange->visit.bytes_in) ? MHD_YES : MHD_NO;
}

static void answer(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    const struct service *service = &exchange->context->service;
    exchange->share.queued = false;
    exchange->reply = buffer_create(&exchange->share.budget);
    if (decompress(service, &exchange->request, &exchange->failure) &&
        execute(service, &exchange->request, &exchange->reply, &exchange->failure))
        exchange->stage = ANSWERED;
}

static void submit(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    const struct service *service = &exchange->context->service;
    exchange->share.queued = false;
    if (decompress(service, &exchange->request, &exchange->failure) &&
        job_submit(service, &exchange->request, exchange->headers.idempotency_key, &exchange->job,
                   &exchange->failure))
        exchange->stage = ACCEPTED;
}

static void resume(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    if (exchange->share.queued) /* it was cancelled before its turn */
        fail_for_shutdown(&exchange->failure);
    share_weigh(&exchange->share, 0);
    MHD_resume_connection(exchange->to.connection);
}

static enum MHD_Result hand_over(struct exchange *exchange, enum lane lane,
                                 void (*run)(struct work *))
{
    struct pool *pool = exchange->context->pools[lane];
    /* A probe takes its own turns, so that no caller's load makes it fail. */
    const char *owner = exchange->routing.route->audience == ANYONE ? "*" : exchange->key.owner;
    exchange->work =
        (struct work){.run = run, .finish = resume, .cancelled = &exchange->watched->cancelled};
    const enum admission admission = pool_admit(pool, owner, &exchange->work);
    if (admission == ADMITTED) {
        owe_reply(exchange);
        exchange->share.queued = true;
        watch_work(exchange->watched);
        MHD_suspend_connection(exchange->to.connection);
        pool_submit(pool, &exchange->work);
        return MHD_YES;
    }
    if (admission == POOL_CLOSED)
        fail_for_shutdown(&exchange->failure);
    else
        failure_set(&exchange->failure, FAILURE_BUSY, "",
                    "The queue is full. Try again shortly, or raise --threads or --queue.");
    return respond(exchange);
}

static enum MHD_Result dispatch(struct exchange *exchange)
{
    const enum lane lane = exchange->request.endpoint->lane;
    upload_end(&exchange->upload);
    exchange->request.received = clock_seconds();
    exchange->stage = REFUSED; /* until it has run */
    if (lane == LANE_SOLVE && exchange->headers.respond_async)
        return hand_over(exchange, LANE_SUBMIT, submit);
    if (lane != LANE_IMMEDIATE)
        return hand_over(exchange, lane, answer);
    share_exempt(&exchange->share);
    answer(&exchange->work);
    return respond(exchange);
}

static struct exchange *create(struct exchange_context *context, struct MHD_Connection *connection)
{
    struct watched *watched =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct exchange *exchange = watched ? malloc(sizeof *exchange) : NULL;
    if (!exchange)
        return NULL;
    *exchange = (struct exchange){
        .context = context,
        .to.connection = connection,
        .watched = watched,
        .upload = {connection, watched, &exchange->share, .body = &exchange->request.body},
        .request = {.share = &exchange->share,
                    .body = buffer_create(&exchange->share.budget),
                    .parameters = exchange->parameters}};
    share_open(&exchange->share, context->service.gate, exchange->key.owner, &watched->cancelled,
               context->service.memory_wait);
    return exchange;
}

enum MHD_Result exchange_step(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    (void)version;
    struct exchange *exchange = *state;
    if (!exchange) {
        *state = exchange = create(context, connection);
        return exchange ? begin(exchange, method, path) : MHD_NO;
    }
    if (*upload_size > 0)
        return receive(exchange, upload, upload_size);
    return exchange->stage == RECEIVING ? dispatch(exchange) : respond(exchange);
}

static unsigned status_of(const struct exchange *exchange, enum MHD_RequestTerminationCode reason)
{
    const bool late =
        exchange->watched->cut_off || reason == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED;
    if (exchange->watched->hung_up && exchange->stage == REFUSED)
        return STATUS_CLIENT_LEFT;
    if (exchange->to.status)
        return exchange->to.status;
    if (late)
        return MHD_HTTP_REQUEST_TIMEOUT;
    if (reason == MHD_REQUEST_TERMINATED_DAEMON_SHUTDOWN)
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    return exchange->stage == REFUSED ? exchange->failure.kind : STATUS_CLIENT_LEFT;
}

static void record(struct exchange *exchange, enum MHD_RequestTerminationCode reason)
{
    struct visit *visit = &exchange->visit;
    visit->request_id = exchange->to.request_id;
    visit->route = exchange->routing.route;
    visit->caller = exchange->key.owner;
    visit->status = status_of(exchange, reason);
    visit->bytes_out = exchange->reply.size;
    visit->job = exchange->stage == ACCEPTED ? exchange->job.id : NULL;
    visit_count(visit, exchange->context->service.metrics);
    if (exchange->context->logs_requests)
        visit_log(visit, &exchange->request);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    record(exchange, reason);
    watch_idle(exchange->watched);
    exchange->context->under_way -= exchange->under_way;
    exchange->context->owed -= exchange->owed;
    buffer_free(&exchange->request.body);
    buffer_free(&exchange->reply);
    share_close(&exchange->share);
    free(exchange);
    *state = NULL;
}
