/* GET /models, GET /models/{id} and DELETE /models/{id}. */
#include "server/codec/describe.h"
#include "server/endpoints/routes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct summary {
    const char *id, *kind, *created;
    double bytes;
    struct model_entry entry;
    char created_text[32];
};

static const struct field summary_fields[] = {
    FIELD_STRING("id", struct summary, id, .required = true, .doc = "The model_id to send."),
    FIELD_STRING("kind", struct summary, kind, .required = true),
    FIELD_STRING("created", struct summary, created, .required = true, .doc = "RFC 3339, in UTC."),
    FIELD_NUMBER("bytes", struct summary, bytes, .required = true, .doc = "Its size in the store."),
    {0},
};

static const struct schema summary_schema =
    REPLY_SCHEMA(struct summary, summary_fields, .name = "ModelSummary");

/* Fills the fields from summary->entry. */
static void summarise(struct summary *summary)
{
    const time_t seconds = summary->entry.created / 1000000;
    struct tm utc;
    (void)strftime(summary->created_text, sizeof summary->created_text, "%Y-%m-%dT%H:%M:%SZ",
                   gmtime_r(&seconds, &utc));
    summary->id = summary->entry.id;
    summary->kind = summary->entry.kind;
    summary->created = summary->created_text;
    summary->bytes = (double)summary->entry.bytes;
}

struct list_arguments {
    const char *kind, *after;
    int limit;
};

static const struct field list_fields[] = {
    FIELD_STRING("kind", struct list_arguments, kind, .doc = "List only models of this kind."),
    FIELD_INTEGER("limit", struct list_arguments, limit, .initial = 100, .range = BETWEEN(1, 1000),
                  .doc = "The most models on the page."),
    FIELD_STRING("after", struct list_arguments, after, .doc = "The previous page's next."),
    {0},
};

struct listing {
    struct list models;
    const char *next;
    char next_text[64];
};

static const struct field listing_fields[] = {
    FIELD_LIST("models", struct listing, models, .item = &type_object, .schema = &summary_schema,
               .required = true, .doc = "Newest first."),
    FIELD_STRING("next", struct listing, next,
                 .doc = "Present if there are more: send it as the parameter after."),
    {0},
};

/* A cursor holds the last entry's place in the order, so it outlives that model. */
static enum error_code read_cursor(const char *cursor, struct error *error,
                                   struct model_entry *after)
{
    after->created = INT64_MAX;
    if (!cursor)
        return ERR_NONE;
    char *rest = NULL;
    after->created = strtoll(cursor, &rest, 10);
    if (*rest != '-' || strlen(rest + 1) != MODEL_ID_SIZE - 1)
        return error_invalid(error, "/after",
                             "after is not a cursor. Send a page's next as it is.");
    memcpy(after->id, rest + 1, MODEL_ID_SIZE);
    return ERR_NONE;
}

static enum error_code list_models(const void *input, struct call *call, void *reply)
{
    const struct list_arguments *arguments = input;
    struct listing *listing = reply;
    /* One more than was asked for shows whether there is another page. */
    struct model_page page = {.kind = arguments->kind, .limit = arguments->limit + 1};
    page.entries = ARENA_NEW(call->task.arena, struct model_entry, page.limit);
    struct summary *summaries = ARENA_NEW(call->task.arena, struct summary, page.limit);
    TRY(arena_status(call->task.arena));
    TRY(read_cursor(arguments->after, call->task.error, &page.after));
    TRY(models_list(call->service->database, &page, call->failure));
    if (page.count == page.limit) {
        const struct model_entry *last = &page.entries[--page.count - 1];
        (void)snprintf(listing->next_text, sizeof listing->next_text, "%" PRId64 "-%s",
                       last->created, last->id);
        listing->next = listing->next_text;
    }
    for (int k = 0; k < page.count; k++) {
        summaries[k].entry = page.entries[k];
        summarise(&summaries[k]);
    }
    listing->models = (struct list){page.count, summaries};
    return ERR_NONE;
}

const struct endpoint list_models_endpoint = {
    .name = "listModels",
    .summary = "List stored models",
    .lane = LANE_QUICK,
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
    struct summary summary;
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
    TRY(model_read(call, path->id, call->task.arena, &stored->summary.entry, &stored->model));
    summarise(&stored->summary);
    return ERR_NONE;
}

const struct endpoint get_model_endpoint = {
    .name = "getModel",
    .summary = "Fetch a stored model",
    .lane = LANE_QUICK,
    .parameters = &path_schema,
    .reply =
        &(const struct schema)REPLY_SCHEMA(struct stored, stored_fields, .name = "StoredModel"),
    .run = get_model};

static enum error_code delete_model(const void *input, struct call *call, void *reply)
{
    (void)reply;
    const struct model_path *path = input;
    TRY(models_delete(call->service->database, path->id, call->failure));
    cache_remove(call->service->cache, path->id);
    return ERR_NONE;
}

const struct endpoint delete_model_endpoint = {.name = "deleteModel",
                                               .summary = "Delete a stored model",
                                               .lane = LANE_QUICK,
                                               .parameters = &path_schema,
                                               .run = delete_model};
