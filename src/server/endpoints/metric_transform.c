/* POST /metric/transform */
#include "server/endpoints/metric_model.h"
#include "server/endpoints/new_rows.h"
#include "server/endpoints/solving.h"

struct arguments {
    struct model_source source;
    struct metric_record model;
    struct new_rows rows;
    int components;
};

static const struct field argument_fields[] = {
    FIELDS_MODEL_SOURCE(struct arguments, metric_record_schema),
    FIELDS_NEW_ROWS(struct arguments, "One point in each row of a matrix, or in each object."),
    FIELD_INTEGER("components", struct arguments, components, .initial = NAN, .range = AT_LEAST(1),
                  .doc = "Map to this many leading principal directions of the metric instead."),
    {0},
};

struct reply {
    struct matrix X;
    struct table_report table;
    struct warnings warnings;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_MATRIX("X", struct reply, X, .required = true, .doc = "Each row x mapped to Lx."),
    FIELD_TABLE_REPORT(struct reply, table),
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
    const struct metric_record *record = model;
    struct matrix X;
    TRY(new_rows_prepare(&arguments->rows, &record->preparation, record->model.L.cols, call,
                         &reply->table, &reply->warnings, &X));
    solve_begin(call, INFINITY);
    if (record->scaling.spread.size == X.cols && X.cols > 0) /* the core refuses another width */
        TRY(scaling_apply(record->scaling, &X, call->task.arena, &X));
    TRY(metric_transform(&record->model, &X, arguments->components, &call->task, &reply->X));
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
    .takes_files = true,
    .validate = validate,
    .run = run};
