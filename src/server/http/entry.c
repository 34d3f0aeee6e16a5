#include "server/http/entry.h"

#include "server/http/guard.h"

static enum MHD_Result note_header(void *headers, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    headers_note(headers, name, value);
    return MHD_YES;
}

/* Keeps one too many, so that entry_accept() sees it. A name alone, as in ?tune, sets a flag. */
static enum MHD_Result note_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    struct exchange *exchange = context;
    int *count = &exchange->request.parameter_count;
    const char *bare = exchange->request.endpoint->takes_files ? "true" : "";
    if (*name || value)
        exchange->parameters[(*count)++] = (struct parameter){name, value ? value : bare};
    return *count <= MAX_PARAMETERS ? MHD_YES : MHD_NO;
}

enum error_code entry_check_size(struct exchange *exchange, size_t size)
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
    const bool needs_worker = exchange->routing.route->endpoint->lane != LANE_IMMEDIATE;
    if (needs_worker && context->closed)
        return fail_for_shutdown(&exchange->failure);
    if (needs_worker && exchange->watched->surplus)
        return failure_set(&exchange->failure, FAILURE_BUSY, "",
                           "Too many connections are open. Try again shortly, or raise "
                           "--max-connections.");
    exchange->under_way = true;
    context->under_way++;
    return ERR_NONE;
}

enum error_code entry_accept(struct exchange *exchange, const char *method, const char *path)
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
    exchange->request.packed_reply = exchange->headers.packed;
    if (exchange->request.endpoint->body) {
        exchange->request.media = media_parse(exchange->headers.content_type);
        TRY(guard_media_type(&exchange->headers, exchange->request.endpoint->takes_files,
                             &exchange->failure));
        exchange->request.compressed = body_is_gzip(&exchange->headers);
        exchange->upload.declared = exchange->headers.content_length;
    } else {
        share_favour(&exchange->share);
    }
    if (*exchange->routing.id)
        note_parameter(exchange, MHD_GET_ARGUMENT_KIND, "id", exchange->routing.id);
    MHD_get_connection_values(exchange->to.connection, MHD_GET_ARGUMENT_KIND, note_parameter,
                              exchange);
    if (exchange->request.parameter_count > MAX_PARAMETERS)
        return failure_set(&exchange->failure, FAILURE_WRONG, "",
                           "The query has more than %d parameters. Send so many in a JSON body.",
                           MAX_PARAMETERS);
    TRY(entry_check_size(exchange, exchange->headers.content_length));
    return share_check_size(&exchange->share, exchange->upload.declared + 1, &exchange->failure);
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

void entry_read_headers(struct exchange *exchange)
{
    MHD_get_connection_values(exchange->to.connection, MHD_HEADER_KIND, note_header,
                              &exchange->headers);
    address_reply(exchange);
}
