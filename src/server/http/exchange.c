#include "server/http/exchange.h"

#include "server/http/dispatch.h"
#include "server/http/entry.h"
#include "server/http/guard.h"

#include <stdlib.h>

static enum MHD_Result refuse(struct exchange *exchange)
{
    exchange->reply = buffer_outside_budget();
    return respond_failure(&exchange->to, &exchange->failure, exchange->routing.allow,
                           &exchange->reply);
}

static enum MHD_Result stream_events(struct exchange *exchange)
{
    struct MHD_Response *events =
        streams_open(&exchange->context->streams, exchange->to.connection, exchange->watched,
                     &exchange->key, exchange->routing.id, &exchange->visit.bytes_out);
    if (events)
        return respond_events(&exchange->to, events);
    failure_set(&exchange->failure, FAILURE_BUSY, "",
                "%d event streams are open already. Close some, or poll the job.", MAX_STREAMS);
    return refuse(exchange);
}

static enum MHD_Result respond(struct exchange *exchange)
{
    watch_transfer(exchange->watched);
    exchange->to.last_on_connection =
        *exchange->context->service.stopping || exchange->watched->surplus;
    if (exchange->stage == PREFLIGHT)
        return respond_preflight(&exchange->to);
    if (exchange->stage == ACCEPTED) {
        exchange->reply = buffer_outside_budget();
        return respond_accepted(&exchange->to, &exchange->job, &exchange->reply);
    }
    if (exchange->stage != ANSWERED)
        return refuse(exchange);
    if (exchange->routing.file)
        return respond_file(&exchange->to, exchange->routing.file);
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

static enum MHD_Result begin(struct exchange *exchange, const char *method, const char *path)
{
    struct headers *headers = &exchange->headers;
    watch_transfer(exchange->watched);
    visit_begin(&exchange->visit, method, path);
    entry_read_headers(exchange);
    const bool framed = guard_framing(headers, &exchange->failure) == ERR_NONE;
    if (framed && entry_accept(exchange, method, path) == ERR_NONE)
        return MHD_YES;
    exchange->stage = REFUSED;
    if (framed && !headers->expect && worth_draining(exchange, headers->content_length))
        return MHD_YES;
    return respond(exchange); /* a reply this early also closes the connection */
}

static enum error_code accept_upload(struct exchange *exchange, const char *bytes, size_t *count)
{
    TRY(entry_check_size(exchange, exchange->visit.bytes_in + *count));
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

static enum MHD_Result complete(struct exchange *exchange)
{
    if (upload_end(&exchange->upload, exchange->request.compressed, &exchange->failure) !=
        ERR_NONE) {
        exchange->stage = REFUSED;
        return respond(exchange);
    }
    if (exchange->upload.parked)
        owe_reply(exchange);
    return exchange->upload.parked || dispatch(exchange) ? MHD_YES : respond(exchange);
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
    return exchange->stage == RECEIVING ? complete(exchange) : respond(exchange);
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

/* A stream counts for itself. */
static size_t size_of_body(const struct exchange *exchange)
{
    const unsigned status = exchange->to.status;
    if (!status || status == MHD_HTTP_NOT_MODIFIED || strcmp(exchange->visit.method, "HEAD") == 0)
        return 0;
    return exchange->stage == ANSWERED && exchange->routing.file ? exchange->routing.file->size
                                                                 : exchange->reply.size;
}

static void record(struct exchange *exchange, enum MHD_RequestTerminationCode reason)
{
    struct visit *visit = &exchange->visit;
    visit->request_id = exchange->to.request_id;
    visit->route = exchange->routing.route;
    visit->caller = exchange->key.owner;
    visit->status = status_of(exchange, reason);
    visit->bytes_out += size_of_body(exchange);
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
