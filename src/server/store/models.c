#include "server/store/models.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ENTRY_COLUMNS "id, kind, created, bytes"
enum { DOCUMENT_COLUMN = 4 };

struct model_entry model_entry_create(const char *kind)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct model_entry entry = {.created = (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000};
    unsigned long long random[2];
    arc4random_buf(random, sizeof random);
    (void)snprintf(entry.id, sizeof entry.id, "%016llx%016llx", random[0], random[1]);
    (void)snprintf(entry.kind, sizeof entry.kind, "%s", kind);
    return entry;
}

static struct model_entry entry_of(const struct sql_value *columns)
{
    struct model_entry entry = {.created = columns[2].integer, .bytes = columns[3].integer};
    (void)snprintf(entry.id, sizeof entry.id, "%s", columns[0].text);
    (void)snprintf(entry.kind, sizeof entry.kind, "%s", columns[1].text);
    return entry;
}

static enum error_code not_found(const char *id, struct failure *failure)
{
    return failure_set(failure, FAILURE_NOT_FOUND, "",
                       "No model has the id \"%.60s\". GET /models lists those that exist.", id);
}

enum error_code models_insert(struct database *database, const struct model_entry *entry,
                              const struct buffer *document, struct failure *failure)
{
    const struct sql_value text = {.text = document->data, .size = document->size};
    const struct query query = {
        "INSERT INTO models (" ENTRY_COLUMNS ", document) VALUES ($1, $2, $3, $4, $5)",
        SQL_PARAMETERS(sql_text(entry->id), sql_text(entry->kind), sql_integer(entry->created),
                       sql_integer((int64_t)text.size), text)};
    return database->run(database, &query, failure);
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
    *fetched->entry = entry_of(columns);
    buffer_append(fetched->document, columns[DOCUMENT_COLUMN].text, columns[DOCUMENT_COLUMN].size);
    return buffer_terminate(fetched->document) ? ERR_NONE : ERR_MEMORY;
}

enum error_code models_fetch(struct database *database, const char *id, struct model_entry *entry,
                             struct buffer *document, struct failure *failure)
{
    struct fetched fetched = {.entry = entry, .document = document};
    const struct query query = {"SELECT " ENTRY_COLUMNS ", document FROM models WHERE id = $1",
                                SQL_PARAMETERS(sql_text(id)), .on_row = keep_document,
                                .context = &fetched};
    TRY(database->run(database, &query, failure));
    return fetched.found ? ERR_NONE : not_found(id, failure);
}

static enum error_code note_row(void *found, const struct sql_value *columns)
{
    (void)columns;
    *(bool *)found = true;
    return ERR_NONE;
}

enum error_code models_delete(struct database *database, const char *id, struct failure *failure)
{
    bool found = false;
    const struct query query = {"DELETE FROM models WHERE id = $1 RETURNING id",
                                SQL_PARAMETERS(sql_text(id)), .on_row = note_row,
                                .context = &found};
    TRY(database->run(database, &query, failure));
    return found ? ERR_NONE : not_found(id, failure);
}

static enum error_code add_to_page(void *context, const struct sql_value *columns)
{
    struct model_page *page = context;
    page->entries[page->count++] = entry_of(columns);
    return ERR_NONE;
}

enum error_code models_list(struct database *database, struct model_page *page,
                            struct failure *failure)
{
    const struct query query = {
        "SELECT " ENTRY_COLUMNS " FROM models WHERE (created, id) < ($1, $2)"
        " AND ($3 = '' OR kind = $3) ORDER BY created DESC, id DESC LIMIT $4",
        SQL_PARAMETERS(sql_integer(page->after.created), sql_text(page->after.id),
                       sql_text(page->kind ? page->kind : ""), sql_integer(page->limit)),
        .on_row = add_to_page, .context = page};
    page->count = 0;
    return database->run(database, &query, failure);
}
