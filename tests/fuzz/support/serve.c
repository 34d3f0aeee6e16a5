#include "serve.h"

#include "server/endpoints/metrics.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"
#include "server/process/tuning.h"
#include "server/store/migrations.h"

#include <signal.h>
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

const struct service *shared_service(struct memory_budget *budget)
{
    static struct core_budget cores = {1, 1};
    static struct cache cache;
    static atomic_bool stopping;
    static struct gate gate;
    static struct metrics metrics;
    static struct service service = {.gate = &gate,
                                     .metrics = &metrics,
                                     .default_time_limit = INFINITY,
                                     .max_time_limit = INFINITY,
                                     .cores = &cores,
                                     .cache = &cache,
                                     .policy = {.max_queued = 1000, .model_quota = 1 << 20},
                                     .stopping = &stopping};
    if (service.database)
        return &service;
    struct failure failure = {0};
    const struct query hasty = {.sql = "PRAGMA synchronous = OFF"};
    cache_init(&cache, budget, budget->limit);
    gate_init(&gate, budget, &cache, 0);
    REQUIRE(tune_blas());
    REQUIRE(signal(SIGVTALRM, cancel) != SIG_ERR);
    REQUIRE(sqlite_open("store", &service.database, &failure) == ERR_NONE);
    REQUIRE(service.database->run(service.database, &hasty, &failure) == ERR_NONE);
    REQUIRE(migrations_apply(service.database, &failure) == ERR_NONE);
    return &service;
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
    if (*failure.error.message)
        fuzz_fail(failure.error.message);
}

/* A file can only go to a stored model, so this is how the fuzzer reaches that path. */
static void apply_to_file(const struct new_model *model, struct media media, struct text body,
                          struct share *share)
{
    extern const struct endpoint svm_predict_endpoint, metric_transform_endpoint;
    extern const struct endpoint delete_model_endpoint;
    struct memory_budget *whole = share->budget.whole;
    const bool svm = strcmp(model->entry.kind, "svm") == 0;
    if (models_insert(shared_service(whole)->database, model, 0, &(struct failure){0}) != ERR_NONE)
        return;
    serve((struct request){.endpoint = svm ? &svm_predict_endpoint : &metric_transform_endpoint,
                           .media = media,
                           .parameters = &(struct parameter){"model_id", model->entry.id},
                           .parameter_count = 1},
          body, whole);
    serve((struct request){.endpoint = &delete_model_endpoint,
                           .parameters = &(struct parameter){"id", model->entry.id},
                           .parameter_count = 1},
          (struct text){"", 0}, whole);
}

void serve(struct request request, struct text body, struct memory_budget *whole)
{
    const struct service *service = shared_service(whole);
    struct share share;
    share_open(&share, service->gate, NO_OWNER, &cancelled, 0);
    struct memory_budget *budget = &share.budget;
    struct new_model model = {.document = buffer_create(budget)};
    struct buffer reply = buffer_create(budget);
    struct failure failure;
    request.body = buffer_create(budget);
    request.share = &share;
    request.model_out = &model;
    buffer_append(&request.body, body.data, body.size);
    cancel_after(PATIENCE_MICROSECONDS);
    if (buffer_status(&request.body) != ERR_NONE) {
        buffer_free(&request.body);
    } else if (!decode_body(service, &request, &failure) ||
               !execute(service, &request, &reply, &failure)) {
        REQUIRE(failure.kind != FAILURE_INTERNAL && *failure.error.message);
        problem_write(&failure, &(struct writer){.out = &reply});
    }
    if (reply.size > 0)
        require_json(&reply);
    if (model.document.size > 0)
        require_loadable(&model);
    if (model.document.size > 0 && request.media.form != FORM_JSON)
        apply_to_file(&model, request.media, body, &share);
    cancel_after(0);
    buffer_free(&model.document);
    buffer_free(&reply);
    share_close(&share);
}

void serve_file(enum body_form form, char *input, size_t size, struct memory_budget *whole)
{
    char *body = input, *query = strsep(&body, "\n");
    const char *path = strsep(&query, "?");
    struct parameter parameters[MAX_PARAMETERS];
    struct request request = {.media.form = form, .parameters = parameters};
    while (query && request.parameter_count < MAX_PARAMETERS) {
        char *value = strsep(&query, "&");
        const char *name = strsep(&value, "=");
        parameters[request.parameter_count++] = (struct parameter){name, value ? value : ""};
    }
    for (const struct route *route = routes; route->path; route++)
        if (route->endpoint->takes_files && strcmp(route->path, path) == 0)
            request.endpoint = route->endpoint;
    if (request.endpoint && body)
        serve(request, (struct text){body, input + size - body}, whole);
}
