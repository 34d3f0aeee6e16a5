#include "server/endpoints/learning.h"

#include <stdio.h>

/* From here on, different whole numbers read as the same double. */
static const double FIRST_AMBIGUOUS = 0x1p53;

static enum error_code check_count(const struct labelled *data, const char *noun,
                                   struct error *error)
{
    if (data->y.count == data->X.rows)
        return ERR_NONE;
    return error_invalid(error, "/y",
                         "y has %d %ss, but X is %d by %d. Send one %s for each row of X.",
                         data->y.count, noun, data->X.rows, data->X.cols, noun);
}

static enum error_code check_exact(const struct labels *y, struct error *error)
{
    for (int i = 0; y->kind == LABELS_NUMBERS && i < y->count; i++) {
        if (fabs(y->values[i].number) < FIRST_AMBIGUOUS)
            continue;
        char pointer[16];
        (void)snprintf(pointer, sizeof pointer, "/y/%d", i);
        return error_invalid(error, pointer,
                             "y[%d] is too large to be kept exactly. Send labels like this as "
                             "strings.",
                             i);
    }
    return ERR_NONE;
}

enum error_code labelled_classify(struct labelled *data, const struct task *task)
{
    TRY(check_count(data, "label", task->error));
    TRY(check_exact(&data->y, task->error));
    return labels_classify(&data->y, task->arena, &data->classes, &data->places);
}

enum error_code labelled_targets(const struct labelled *data, const struct task *task,
                                 const double **targets)
{
    TRY(check_count(data, "number", task->error));
    if (data->y.kind != LABELS_NUMBERS)
        return error_invalid(task->error, "/y",
                             "y holds %s, but a regression predicts numbers. Send numbers, or "
                             "leave type out to classify.",
                             data->y.kind == LABELS_STRINGS ? "strings" : "booleans");
    double *numbers = ARENA_NEW(task->arena, double, data->y.count);
    TRY(arena_status(task->arena));
    for (int i = 0; i < data->y.count; i++)
        numbers[i] = data->y.values[i].number;
    *targets = numbers;
    return ERR_NONE;
}

static const struct field delivery_fields[] = {
    FIELD_BOOL("store", struct delivery, store, .initial = true,
               .doc = "Keep the model, and return its model_id."),
    FIELD_BOOL("return_model", struct delivery, return_model, .initial = true,
               .doc = "Put the whole model in the reply."),
    {0},
};

const struct schema delivery_schema = {.size = sizeof(struct delivery), .fields = delivery_fields};

enum error_code model_source_validate(struct model_source *source, const struct model_kind *kind,
                                      void *record, struct call *call)
{
    if (source->id && source->posted)
        return error_invalid(call->task.error, "/model",
                             "model and model_id were both sent. Send one of them.");
    if (!source->id && !source->posted)
        return error_invalid(call->task.error, "/model_id",
                             "No model was sent. Send model_id, or a whole model.");
    return source->posted ? kind->prepare(record, &call->task, &source->prepared) : ERR_NONE;
}

enum error_code model_source_use(const struct model_source *source, const struct model_kind *kind,
                                 struct call *call, const void **model)
{
    *model = source->prepared;
    return source->posted ? ERR_NONE : model_use(call, kind, source->id, model);
}
