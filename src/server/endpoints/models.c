/* GET /models, GET /models/{id} and DELETE /models/{id}. */
#include "server/codec/describe.h"
#include "server/endpoints/entry_types.h"
#include "server/endpoints/listing.h"
#include "server/endpoints/routes.h"

static const struct field summary_fields[] = {
    FIELD_CHARACTERS("id", struct model_entry, id, .required = true,
                     .doc = "The model_id to send."),
    FIELD_CHARACTERS("kind", struct model_entry, kind, .required = true),
    FIELD_TIME("created", struct model_entry, created, .required = true),
    FIELD_COUNT("bytes", struct model_entry, bytes, .required = true,
                .doc = "Its size in the store."),
    {0},
};

static const struct schema summary_schema =
    REPLY_SCHEMA(struct model_entry, summary_fields, .name = "ModelSummary");

struct list_arguments {
    const char *kind;
    struct paging paging;
};

static const struct field list_fields[] = {
    FIELD_STRING("kind", struct list_arguments, kind, .doc = "List only models of this kind."),
    FIELDS_PAGING(struct list_arguments),
    {0},
};

static const struct field listing_fields[] = {FIELDS_LISTING("models", summary_schema), {0}};

static enum error_code list_models(const void *input, struct call *call, void *reply)
{
    const struct list_arguments *arguments = input;
    return listing_fill(&models_table, arguments->kind, arguments->paging, call, reply);
}

const struct endpoint list_models_endpoint = {
    .name = "listModels",
    .summary = "List stored models",
    .lane = LANE_LOOKUP,
    .parameters =
        &(const struct schema){.size = sizeof(struct list_arguments), .fields = list_fields},
    .reply =
        &(const struct schema)REPLY_SCHEMA(struct listing, listing_fields, .name = "ModelList"),
    .run = list_models};

struct model_path {
    const char *id;
};

static const struct field path_fields[] = {
    FIELD_STRING("id", struct model_path, id, .required = true, .doc = "A model_id."),
    {0},
};

static const struct schema path_schema = {.size = sizeof(struct model_path), .fields = path_fields};

static void write_record(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct model_record *model = member;
    schema_write(model->kind->schema, model->record, writer);
}

static void describe_record(const struct field *field, struct describer *describer)
{
    (void)field;
    write_open(write_key(describer->writer, "oneOf"), '[');
    for (const struct model_kind *const *kind = model_kinds; *kind; kind++)
        describe_schema_value((*kind)->schema, describer);
    write_close(describer->writer, ']');
}

static const struct field_type type_record = {.write = write_record, .describe = describe_record};

struct stored {
    struct model_entry summary;
    struct model_record model;
};

static const struct field stored_fields[] = {
    FIELDS_OF(struct stored, summary, .schema = &summary_schema),
    FIELD_OF(type_record, struct model_record, "model", struct stored, model, .required = true),
    {0},
};

static enum error_code get_model(const void *input, struct call *call, void *reply)
{
    const struct model_path *path = input;
    struct stored *stored = reply;
    return model_read(call, path->id, call->task.arena, &stored->summary, &stored->model);
}

const struct endpoint get_model_endpoint = {
    .name = "getModel",
    .summary = "Fetch a stored model",
    .lane = LANE_LOOKUP,
    .parameters = &path_schema,
    .reply =
        &(const struct schema)REPLY_SCHEMA(struct stored, stored_fields, .name = "StoredModel"),
    .run = get_model};

static enum error_code delete_model(const void *input, struct call *call, void *reply)
{
    (void)reply;
    const struct model_path *path = input;
    TRY(models_delete(call->service->database, callers_own(call, path->id), call->failure));
    cache_remove(call->service->cache, path->id);
    return ERR_NONE;
}

const struct endpoint delete_model_endpoint = {.name = "deleteModel",
                                               .summary = "Delete a stored model",
                                               .lane = LANE_LOOKUP,
                                               .parameters = &path_schema,
                                               .run = delete_model};
