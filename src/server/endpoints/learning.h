/* What the endpoints that learn a model, and those that apply one, have in common. */
#pragma once

#include "server/endpoints/labelled.h"
#include "server/endpoints/model.h"

/* Where a new model goes. */
struct delivery {
    bool store, return_model;
};

extern const struct schema delivery_schema;

#define FIELD_NEW_MODEL_ID(record) \
    FIELD_STRING("model_id", record, model_id, .doc = "Present unless store was false.")

/* A request's model: one in the store, or one that was posted whole. */
struct model_source {
    const char *id;
    bool posted;
    const void *prepared;
};

/* model_id and model, for a struct with the members source and model. */
#define FIELDS_MODEL_SOURCE(record, model_schema)                                              \
    FIELD_STRING("model_id", record, source.id, .doc = "A stored model. Send this or model."), \
        FIELD_OBJECT("model", record, model, .schema = &(model_schema),                        \
                     GIVEN(record, source.posted), .json_only = true,                          \
                     .doc = "A whole model, as it was returned.")

/* Checks that there is exactly one model, and prepares the record if that is the one. */
enum error_code model_source_validate(struct model_source *source, const struct model_kind *kind,
                                      void *record, struct call *call);

enum error_code model_source_use(const struct model_source *source, const struct model_kind *kind,
                                 struct call *call, const void **model);
