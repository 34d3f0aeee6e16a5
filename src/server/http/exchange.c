#include "server/http/exchange.h"

#include "server/endpoints/execute.h"
#include "server/http/guard.h"
#include "server/http/respond.h"
#include "server/http/router.h"
#include "server/http/watch.h"
#include "server/jobs/submit.h"

#include <stdlib.h>

enum { MAX_PARAMETERS = 32, LONGEST_REQUEST_ID = 128 };

/* A client that has sent this much is trusted with memory for all that it declared. */
enum { EARNEST_BYTES = 256 << 10 };

enum stage { RECEIVING, REFUSED, ANSWERED, ACCEPTED, PREFLIGHT };

struct exchange {
    struct work work; /* first, so that the pool's pointer is one to the exchange */
    struct exchange_context *context;
    struct recipient to;
    char new_request_id[ID_SIZE];
    struct key key;
    struct watched *watched;
    enum stage stage;
    bool under_way, admitted;
    struct headers headers;
    struct routing routing;
    size_t uploaded;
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
    if (context->closed) {
        fail_for_shutdown(&exchange->failure);
        return ERR_INVALID;
    }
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
    exchange->request.compressed =
        exchange->request.endpoint->body && body_is_gzip(&exchange->headers);
    if (exchange->request.endpoint->body)
        TRY(guard_media_type(&exchange->headers, &exchange->failure));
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
    return exchange->request.endpoint->streams_events
               ? stream_events(exchange)
               : respond_content(&exchange->to, "application/json", &exchange->reply);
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
    to->request_id = to->headers->request_id;
    if (header_is_plain(to->request_id, "-_.:=+/@", LONGEST_REQUEST_ID))
        return;
    id_create(exchange->new_request_id);
    to->request_id = exchange->new_request_id;
}

static enum MHD_Result begin(struct exchange *exchange, const char *method, const char *path)
{
    struct headers *headers = &exchange->headers;
    watch_transfer(exchange->watched);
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

static enum error_code keep_upload(struct exchange *exchange, const char *bytes, size_t count)
{
    const struct service *service = &exchange->context->service;
    struct buffer *body = &exchange->request.body;
    const size_t declared = exchange->headers.content_length;
    const size_t room = declared && body->size >= EARNEST_BYTES ? declared - body->size : count;
    if (!buffer_reserve(body, room) && cache_shed(service->cache))
        body->wanted = 0;
    if (!buffer_reserve(body, room)) {
        const size_t needed = body->wanted;
        buffer_free(body);
        fail_for_memory(service, needed, &exchange->failure);
        return ERR_INVALID;
    }
    buffer_append(body, bytes, count);
    return ERR_NONE;
}

static enum error_code accept_upload(struct exchange *exchange, const char *bytes, size_t count)
{
    TRY(check_size(exchange, exchange->uploaded));
    return exchange->request.endpoint->body ? keep_upload(exchange, bytes, count) : ERR_NONE;
}

static enum MHD_Result receive(struct exchange *exchange, const char *bytes, size_t count)
{
    exchange->uploaded += count;
    if (exchange->stage == RECEIVING && accept_upload(exchange, bytes, count) != ERR_NONE) {
        exchange->stage = REFUSED;
        buffer_free(&exchange->request.body);
    }
    return worth_draining(exchange, exchange->uploaded) ? MHD_YES : MHD_NO;
}

static void answer(struct exchange *exchange, const struct service *service)
{
    exchange->reply = buffer_create(service->budget);
    const bool done = decompress(service, &exchange->request, &exchange->failure) &&
                      execute(service, &exchange->request, &exchange->reply, &exchange->failure);
    exchange->stage = done ? ANSWERED : REFUSED;
}

static void run_on_worker(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    answer(exchange, &exchange->context->service);
}

static void submit_on_worker(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    const bool stored =
        decompress(&exchange->context->service, &exchange->request, &exchange->failure) &&
        job_submit(&exchange->context->service, &exchange->request,
                   exchange->headers.idempotency_key, &exchange->job, &exchange->failure);
    exchange->stage = stored ? ACCEPTED : REFUSED;
}

static void resume(struct work *work)
{
    MHD_resume_connection(((struct exchange *)work)->to.connection);
}

static enum MHD_Result hand_over(struct exchange *exchange, enum lane lane,
                                 void (*run)(struct work *))
{
    struct pool *pool = exchange->context->pools[lane];
    const enum admission admission = pool_admit(pool);
    if (admission == ADMITTED) {
        exchange->admitted = true;
        exchange->context->owed++;
        exchange->work = (struct work){.run = run, .finish = resume};
        watch_work(exchange->watched);
        MHD_suspend_connection(exchange->to.connection);
        pool_submit(pool, &exchange->work);
        return MHD_YES;
    }
    exchange->stage = REFUSED;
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
    exchange->request.received = clock_seconds();
    if (lane == LANE_SOLVE && exchange->headers.respond_async)
        return hand_over(exchange, LANE_SUBMIT, submit_on_worker);
    if (lane != LANE_IMMEDIATE)
        return hand_over(exchange, lane, run_on_worker);
    struct service unlimited = exchange->context->service;
    unlimited.budget = &exchange->context->unlimited;
    answer(exchange, &unlimited);
    return respond(exchange);
}

static struct exchange *create(struct exchange_context *context, struct MHD_Connection *connection)
{
    struct watched *watched =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct exchange *exchange = watched ? malloc(sizeof *exchange) : NULL;
    if (exchange)
        *exchange = (struct exchange){.context = context,
                                      .to.connection = connection,
                                      .watched = watched,
                                      .request = {.owner = exchange->key.owner,
                                                  .body = buffer_create(context->service.budget),
                                                  .parameters = exchange->parameters,
                                                  .cancelled = &watched->cancelled}};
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
    const size_t count = *upload_size;
    *upload_size = 0;
    if (count > 0)
        return receive(exchange, upload, count);
    return exchange->stage == RECEIVING ? dispatch(exchange) : respond(exchange);
}

void exchange_end(void *context, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason)
{
    (void)context, (void)connection, (void)reason;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    watch_transfer(exchange->watched);
    exchange->context->under_way -= exchange->under_way;
    exchange->context->owed -= exchange->admitted;
    buffer_free(&exchange->request.body);
    buffer_free(&exchange->reply);
    free(exchange);
    *state = NULL;
}
