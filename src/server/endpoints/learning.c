#include "server/endpoints/learning.h"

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
