/* POST /metric/transform */
#include "server/endpoints/metric_model.h"
#include "server/endpoints/solving.h"

struct arguments {
    struct model_source source;
    struct metric_model model;
    struct matrix X;
    int components;
};

static const struct field argument_fields[] = {
    FIELDS_MODEL_SOURCE(struct arguments, metric_record_schema),
    FIELD_MATRIX("X", struct arguments, X, .required = true, .doc = "One point in each row."),
    FIELD_INTEGER("components", struct arguments, components, .initial = NAN, .range = AT_LEAST(1),
                  .doc = "Map to this many leading principal directions of the metric instead."),
    {0},
};

struct reply {
    struct matrix X;
    struct warnings warnings;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_MATRIX("X", struct reply, X, .required = true, .doc = "Each row x mapped to Lx."),
    FIELD_WARNINGS(struct reply, warnings),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    return model_source_validate(&arguments->source, &metric_model_kind, &arguments->model, call);
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    struct reply *reply = output;
    const void *model = NULL;
    TRY(model_source_use(&arguments->source, &metric_model_kind, call, &model));
    solve_begin(call, INFINITY);
    TRY(metric_transform(model, &arguments->X, arguments->components, &call->task, &reply->X));
    reply->timing = solve_end(call);
    return ERR_NONE;
}

static const struct schema argument_schema = {
    .name = "MetricTransformRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "MetricTransformReply");

const struct endpoint metric_transform_endpoint = {
    .name = "transformMetric",
    .summary = "Map points so that a learned distance becomes Euclidean",
    .lane = LANE_QUICK,
    .body = &argument_schema,
    .reply = &reply_schema,
    .validate = validate,
    .run = run};
