/* Stored models: documents that never change, under random ids. */
#pragma once

#include "server/base/buffer.h"
#include "server/store/page.h"

enum { MODEL_KIND_SIZE = 16 }; /* with the NUL */

struct model_entry {
    char id[ID_SIZE];
    char owner[OWNER_SIZE];
    char kind[MODEL_KIND_SIZE];
    int64_t created; /* microseconds since 1970 */
    int64_t bytes;
};

/* An entry with a fresh id that cannot be guessed, made now. */
struct model_entry model_entry_create(const char *owner, const char *kind);

struct new_model {
    struct model_entry entry;
    struct buffer document; /* empty if there is no model */
};

/* Refuses a model that would take all of them together past the quota, unless that is 0. */
enum error_code models_insert(struct database *database, const struct new_model *model,
                              int64_t quota, struct failure *failure);

/* Appends the document, and terminates it. An unknown id is FAILURE_NOT_FOUND. */
enum error_code models_fetch(struct database *database, struct owned_id model,
                             struct model_entry *entry, struct buffer *document,
                             struct failure *failure);

enum error_code models_delete(struct database *database, struct owned_id model,
                              struct failure *failure);

/* Of struct model_entry, filtered by kind. */
extern const struct paged_table models_table;
