#include "server/store/models.h"

#include <stdio.h>

#define ENTRY_COLUMNS "id, kind, created, bytes, owner"
enum { DOCUMENT_COLUMN = 5 };

struct model_entry model_entry_create(const char *owner, const char *kind)
{
    struct model_entry entry = {.created = microseconds_now()};
    id_create(entry.id);
    (void)snprintf(entry.owner, sizeof entry.owner, "%s", owner);
    (void)snprintf(entry.kind, sizeof entry.kind, "%s", kind);
    return entry;
}

static enum error_code keep_entry(void *context, const struct sql_value *columns)
{
    struct model_entry *entry = context;
    *entry = (struct model_entry){.created = columns[2].integer, .bytes = columns[3].integer};
    (void)snprintf(entry->id, sizeof entry->id, "%s", columns[0].text);
    (void)snprintf(entry->kind, sizeof entry->kind, "%s", columns[1].text);
    (void)snprintf(entry->owner, sizeof entry->owner, "%s", columns[4].text);
    return ERR_NONE;
}

static enum error_code not_found(const char *id, struct failure *failure)
{
    return failure_set(failure, FAILURE_NOT_FOUND, "",
                       "No model has the id \"%.60s\". GET /models lists those that exist.", id);
}

static enum error_code check_quota(struct database *database, int64_t bytes, int64_t quota,
                                   struct failure *failure)
{
    int64_t used = 0;
    const struct query query = {"SELECT COALESCE(SUM(bytes), 0) FROM models",
                                .on_row = sql_keep_integer, .context = &used};
    TRY(database->lock(database, LOCK_QUOTA, failure));
    TRY(database->run(database, &query, failure));
    if (used + bytes <= quota)
        return ERR_NONE;
    return failure_set(failure, FAILURE_STORAGE_FULL, "/store",
                       "The model has %lld bytes, and %lld of the quota of %lld are taken, so it "
                       "was not stored. Delete models, or raise --model-quota.",
                       (long long)bytes, (long long)used, (long long)quota);
}

struct insertion {
    const struct new_model *model;
    int64_t quota;
};

static enum error_code insert(struct database *database, void *context, struct failure *failure)
{
    const struct insertion *insertion = context;
    const struct model_entry *entry = &insertion->model->entry;
    const struct sql_value text = sql_buffer(&insertion->model->document);
    if (insertion->quota > 0)
        TRY(check_quota(database, (int64_t)text.size, insertion->quota, failure));
    const struct query query = {
        "INSERT INTO models (" ENTRY_COLUMNS ", document) VALUES ($1, $2, $3, $4, $5, $6)",
        SQL_PARAMETERS(sql_text(entry->id), sql_text(entry->kind), sql_integer(entry->created),
                       sql_integer((int64_t)text.size), sql_text(entry->owner), text)};
    return database->run(database, &query, failure);
}

enum error_code models_insert(struct database *database, const struct new_model *model,
                              int64_t quota, struct failure *failure)
{
    return database->transact(database, insert, &(struct insertion){model, quota}, failure);
}

struct fetched {
    bool found;
    struct model_entry *entry;
    struct buffer *document;
};

static enum error_code keep_document(void *context, const struct sql_value *columns)
{
    struct fetched *fetched = context;
    fetched->found = true;
    TRY(keep_entry(fetched->entry, columns));
    buffer_append(fetched->document, columns[DOCUMENT_COLUMN].text, columns[DOCUMENT_COLUMN].size);
    return buffer_terminate(fetched->document) ? ERR_NONE : ERR_MEMORY;
}

enum error_code models_fetch(struct database *database, struct owned_id model,
                             struct model_entry *entry, struct buffer *document,
                             struct failure *failure)
{
    struct fetched fetched = {.entry = entry, .document = document};
    const struct query query = {"SELECT " ENTRY_COLUMNS
                                ", document FROM models WHERE id = $1 AND owner = $2",
                                SQL_PARAMETERS(sql_text(model.id), sql_text(model.owner)),
                                .on_row = keep_document, .context = &fetched};
    TRY(database->run(database, &query, failure));
    return fetched.found ? ERR_NONE : not_found(model.id, failure);
}

static enum error_code delete_model(struct database *database, void *context,
                                    struct failure *failure)
{
    const struct owned_id model = *(struct owned_id *)context;
    bool found = false;
    const struct query query = {"DELETE FROM models WHERE id = $1 AND owner = $2 RETURNING id",
                                SQL_PARAMETERS(sql_text(model.id), sql_text(model.owner)),
                                .on_row = sql_note_row, .context = &found};
    TRY(database->run(database, &query, failure));
    return found ? database->notify(database, NOTICE_MODEL_DELETED, model.id, failure)
                 : not_found(model.id, failure);
}

enum error_code models_delete(struct database *database, struct owned_id model,
                              struct failure *failure)
{
    return database->transact(database, delete_model, &model, failure);
}

const struct paged_table models_table = {PAGE_SQL(ENTRY_COLUMNS, "models", "kind"),
                                         sizeof(struct model_entry), keep_entry};
