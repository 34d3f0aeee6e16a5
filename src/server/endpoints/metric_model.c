#include "server/endpoints/metric_model.h"

static const struct field record_fields[] = {
    FIELDS_MODEL_HEADER("metric", 1),
    FIELD_MATRIX("A", struct metric_model, A, .required = true,
                 .doc = "The squared distance from x to z is (x - z)'A(x - z)."),
    FIELD_INTEGER("rank", struct metric_model, rank, .required = true, .range = AT_LEAST(0),
                  .doc = "Of A."),
    FIELD_MATRIX("L", struct metric_model, L, .required = true,
                 .doc = "Upper triangular with a nonnegative diagonal, and L'L = A."),
    {0},
};

const struct schema metric_record_schema = {
    .name = "MetricModel", .size = sizeof(struct metric_model), .fields = record_fields};

static enum error_code prepare(void *record, const struct task *task, const void **model)
{
    *model = record;
    return metric_model_check(record, task);
}

const struct model_kind metric_model_kind = {"metric", &metric_record_schema, prepare};
