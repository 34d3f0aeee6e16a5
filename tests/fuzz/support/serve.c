#include "serve.h"

#include "server/endpoints/metrics.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"
#include "server/process/tuning.h"
#include "server/store/migrations.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

/* Work is cancelled after this much processor time. What ignores that is reported as a hang. */
enum { PATIENCE_MICROSECONDS = 20000 };

static atomic_bool cancelled;

static void cancel(int signal_number)
{
    (void)signal_number;
    cancelled = true;
}

static void cancel_after(int microseconds)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
    cancelled = false;
}

static struct database *set_up_once(void)
{
    static struct database *database;
    struct failure failure = {0};
    if (database)
        return database;
    REQUIRE(tune_blas());
    REQUIRE(signal(SIGVTALRM, cancel) != SIG_ERR);
    REQUIRE(sqlite_open("store", &database, &failure) == ERR_NONE);
    REQUIRE(migrations_apply(database, &failure) == ERR_NONE);
    return database;
}

static void require_loadable(struct new_model *model)
{
    const struct model_kind *const *kind = model_kinds;
    while (strcmp((*kind)->name, model->entry.kind) != 0)
        kind++;
    struct arena arena = arena_create(model->document.budget);
    struct failure failure = {0};
    const struct task task = {&arena, &failure.error, INFINITY, .cancelled = &cancelled};
    const struct text document = text_of(&model->document);
    void *record = arena_alloc(&arena, 1, (*kind)->schema->size);
    const void *prepared = NULL;
    if (record && document.data &&
        schema_parse((*kind)->schema, document, &arena, &failure, record) == ERR_NONE)
        (*kind)->prepare(record, &task, &prepared);
    arena_free(&arena);
    (void)fputs(failure.error.message, stderr);
    REQUIRE(!*failure.error.message);
}

void serve(struct request request, struct text body, struct memory_budget *whole)
{
    static struct metrics metrics;
    struct cache cache;
    struct gate gate;
    struct share share;
    cache_init(&cache, whole, whole->limit);
    gate_init(&gate, whole, &cache, 0);
    share_open(&share, &gate, NO_OWNER, &cancelled, 0);
    struct memory_budget *budget = &share.budget;
    const struct service service = {.gate = &gate,
                                    .metrics = &metrics,
                                    .cores = &(struct core_budget){.total = 1},
                                    .database = set_up_once(),
                                    .cache = &cache,
                                    .default_time_limit = INFINITY,
                                    .max_time_limit = INFINITY};
    struct new_model model = {.document = buffer_create(budget)};
    struct buffer reply = buffer_create(budget);
    struct failure failure;
    request.body = buffer_create(budget);
    request.share = &share;
    request.model_out = &model;
    buffer_append(&request.body, body.data, body.size);
    cancel_after(PATIENCE_MICROSECONDS);
    if (!execute(&service, &request, &reply, &failure)) {
        REQUIRE(failure.kind != FAILURE_INTERNAL && *failure.error.message);
        problem_write(&failure, &(struct writer){.out = &reply});
    }
    if (reply.size > 0)
        require_json(&reply);
    if (model.document.size > 0)
        require_loadable(&model);
    cancel_after(0);
    buffer_free(&model.document);
    buffer_free(&reply);
    share_close(&share);
    cache_destroy(&cache);
}
