/* GET /healthz and GET /readyz. */
#include "server/endpoints/endpoint.h"
#include "server/store/migrations.h"

static const struct field reply_fields[] = {FIELD_CONSTANT("status", "ok"), {0}};
static const struct schema reply_schema = {
    .name = "Probe", .fields = reply_fields, .reply_only = true};

const struct endpoint health_endpoint = {.name = "checkHealth",
                                         .summary = "Answer as long as the daemon is alive",
                                         .lane = LANE_IMMEDIATE,
                                         .reply = &reply_schema};

static enum error_code check_ready(const void *arguments, struct call *call, void *reply)
{
    (void)arguments, (void)reply;
    if (*call->service->stopping)
        return fail_for_shutdown(call->failure);
    return migrations_probe(call->service->database, call->failure);
}

const struct endpoint readiness_endpoint = {
    .name = "checkReadiness",
    .summary = "Answer 200 if the daemon takes work and its store answers",
    .lane = LANE_LOOKUP,
    .reply = &reply_schema,
    .run = check_ready};
