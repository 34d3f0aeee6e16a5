/* Storing and using models of any kind. A stored model is the JSON that its kind's table writes,
 * with arrays packed, so it is read back by the same code as a model that a client posts. */
#pragma once

#include "server/endpoints/endpoint.h"

struct model_kind {
    const char *name;
    const struct schema *schema; /* of the record; it starts with FIELDS_MODEL_HEADER */

    /* Checks a record that was read, and makes what requests use, in the task's arena. The record
     * lives as long as that, so *model may point into it. At the task's deadline it may stop
     * early, with a model that serves this request only. */
    enum error_code (*prepare)(void *record, const struct task *task, const void **model);
};

/* A table must go on reading the records of every earlier version. */
#define FIELDS_MODEL_HEADER(kind, version) \
    FIELD_CONSTANT("kind", kind), FIELD_VERSION("format_version", version)

/* Gives the record an id. It is stored once the reply is written, and before the reply leaves. */
enum error_code model_store(struct call *call, const struct model_kind *kind, const void *record,
                            const char **id);

/* The prepared model, valid until the reply is written. Errors point to /model_id. */
enum error_code model_use(struct call *call, const struct model_kind *kind, const char *id,
                          const void **model);

struct model_record {
    const struct model_kind *kind;
    void *record;
};

/* Reads a record from the store into the arena, without preparing it. */
enum error_code model_read(struct call *call, const char *id, struct arena *arena,
                           struct model_entry *entry, struct model_record *out);

/* For execute(): stores what model_store() was given, and lets go of the call's models. */
enum error_code model_commit(struct call *call);
void model_forget(struct call *call);
