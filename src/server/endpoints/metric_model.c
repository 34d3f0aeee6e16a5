#include "server/endpoints/metric_model.h"

/* Version 1 had A, rank and L. */
static const struct field record_fields[] = {
    FIELDS_MODEL_HEADER("metric", 2),
    FIELD_MATRIX("A", struct metric_record, model.A, .required = true,
                 .doc = "The squared distance from x to z is (x - z)'A(x - z)."),
    FIELD_INTEGER("rank", struct metric_record, model.rank, .required = true, .range = AT_LEAST(0),
                  .doc = "Of A."),
    FIELD_MATRIX("L", struct metric_record, model.L, .required = true,
                 .doc = "Upper triangular with a nonnegative diagonal, and L'L = A."),
    FIELD_VECTOR("offset", struct metric_record, scaling.offset,
                 .doc = "With scale, for a matrix: each feature x becomes (x - offset) / spread."),
    FIELD_VECTOR("spread", struct metric_record, scaling.spread, .doc = "See offset."),
    FIELDS_OF(struct metric_record, preparation, .schema = &preparation_schema),
    {0},
};

const struct schema metric_record_schema = {
    .name = "MetricModel", .size = sizeof(struct metric_record), .fields = record_fields};

static enum error_code check_scaling(struct scaling scaling, int features, struct error *error)
{
    bool sound = scaling.offset.size == scaling.spread.size &&
                 (scaling.spread.size == 0 || scaling.spread.size == features);
    for (int a = 0; a < scaling.spread.size; a++)
        sound &= scaling.spread.values[a] > 0;
    if (sound)
        return ERR_NONE;
    return error_invalid(error, "/model/spread",
                         "offset and spread need %d entries each, positive in spread. Send the "
                         "model as it was returned.",
                         features);
}

static enum error_code prepare(void *input, const struct task *task, const void **model)
{
    struct metric_record *record = input;
    *model = record;
    TRY(metric_model_check(&record->model, task));
    TRY(check_scaling(record->scaling, record->model.L.cols, task->error));
    return preparation_check(&record->preparation, record->model.L.cols, task->arena, task->error);
}

const struct model_kind metric_model_kind = {"metric", &metric_record_schema, prepare};
