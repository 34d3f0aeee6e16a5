#include "server/endpoints/model.h"

#include "server/endpoints/routes.h"

enum error_code model_store(struct call *call, const struct model_kind *kind, const void *record,
                            const char **id)
{
    call->new_model.entry = model_entry_create(call->owner, kind->name);
    *id = call->new_model.entry.id;
    schema_write(kind->schema, record,
                 &(struct writer){.out = &call->new_model.document, .packed = true});
    return buffer_status(&call->new_model.document);
}

enum error_code model_commit(struct call *call)
{
    if (call->new_model.document.size == 0)
        return ERR_NONE;
    if (task_poll(&call->task) == ERR_CANCELLED)
        return ERR_CANCELLED; /* nobody would learn the id */
    return models_insert(call->service->database, &call->new_model,
                         call->service->policy.model_quota, call->failure);
}

void model_forget(struct call *call)
{
    if (call->model_in_use)
        cache_release(call->service->cache, call->model_in_use);
    call->model_in_use = NULL;
    call->budget->limit = call->budget->whole->limit;
    buffer_free(&call->new_model.document);
}

/* The request is not at fault when a stored model is refused. */
static enum error_code blame_store(enum error_code code, const struct model_entry *entry,
                                   struct failure *failure)
{
    if (code == ERR_INVALID)
        failure_set(failure, FAILURE_INTERNAL, "", "The stored model %s cannot be read: %s",
                    entry->id, failure->error.message);
    return code;
}

static enum error_code decode(const struct model_entry *entry, struct text document,
                              struct arena *arena, struct failure *failure,
                              struct model_record *out)
{
    const struct model_kind *const *kind = model_kinds;
    while (*kind && strcmp((*kind)->name, entry->kind) != 0)
        kind++;
    if (!*kind) {
        failure_set(failure, FAILURE_INTERNAL, "", "this release does not know the kind \"%s\".",
                    entry->kind);
        return ERR_INVALID;
    }
    *out = (struct model_record){*kind, arena_alloc(arena, 1, (*kind)->schema->size)};
    TRY(arena_status(arena));
    return schema_parse((*kind)->schema, document, arena, failure, out->record);
}

enum error_code model_read(struct call *call, const char *id, struct arena *arena,
                           struct model_entry *entry, struct model_record *out)
{
    struct buffer document = buffer_create(call->budget);
    enum error_code code = models_fetch(call->service->database, callers_own(call, id), entry,
                                        &document, call->failure);
    if (code == ERR_NONE) {
        const struct text text = {document.data, document.size};
        code = blame_store(decode(entry, text, arena, call->failure, out), entry, call->failure);
    }
    buffer_free(&document);
    return code;
}

static enum error_code fill(struct call *call, const char *id, double deadline, struct cached *slot)
{
    struct model_record read = {0};
    TRY(model_read(call, id, &slot->arena, &slot->entry, &read));
    struct task task = task_in(&call->task, &slot->arena);
    task.deadline = deadline;
    TRY(blame_store(read.kind->prepare(read.record, &task, &slot->model), &slot->entry,
                    call->failure));
    return arena_status(&slot->arena);
}

static enum error_code load(struct call *call, const char *id)
{
    const double began = clock_seconds();
    struct cached *slot = call->model_in_use = cache_begin_load(call->service->cache);
    if (!slot)
        return ERR_MEMORY;
    /* A rehearsal needs only the sizes of a problem that was accepted before. */
    const double deadline = call->rehearsal ? -INFINITY : began + call->service->max_time_limit;
    /* It is the request's memory while it loads, so that a refusal reaches the request. */
    slot->arena = arena_child(call->task.arena);
    const enum error_code code = fill(call, id, deadline, slot);
    slot->arena.parent = NULL;
    slot->arena.budget = call->budget->whole;
    call->budget->used -= slot->arena.held;
    if (code == ERR_NONE && clock_seconds() <= deadline) /* or it may be half prepared */
        cache_publish(call->service->cache, slot);
    else if (code == ERR_INVALID)
        failure_set(call->failure, call->failure->kind, "/model_id", "%s",
                    call->failure->error.message);
    call->timing.parse += clock_seconds() - began;
    return code;
}

enum error_code model_use(struct call *call, const struct model_kind *kind, const char *id,
                          const void **model)
{
    call->model_in_use = cache_find(call->service->cache, callers_own(call, id));
    if (!call->model_in_use)
        TRY(load(call, id));
    const struct cached *cached = call->model_in_use;
    call->budget->limit -= cached->arena.held; /* which the request cannot do without */
    if (strcmp(cached->entry.kind, kind->name) != 0)
        return error_invalid(call->task.error, "/model_id",
                             "model_id names a model of the kind \"%s\". Send one of the kind "
                             "\"%s\" to this route.",
                             cached->entry.kind, kind->name);
    *model = cached->model;
    return ERR_NONE;
}
