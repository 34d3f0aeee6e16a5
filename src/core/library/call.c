#include "core/library/call.h"

#include "core/linalg/blas.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Static_assert((int)CONVEXD_ITERATION_LIMIT == STATUS_ITERATION_LIMIT,
               "the public enumeration follows the core's");

enum { MOST_THREADS = 128 };

struct holder {
    struct memory_budget budget;
    struct arena arena;
    max_align_t object[];
};

struct listener {
    const struct convexd_settings *settings;
    atomic_bool cancelled;
};

const char *convexd_version(void)
{
    return CONVEXD_VERSION;
}

void convexd_free(const void *object)
{
    if (!object)
        return;
    struct holder *holder = (struct holder *)((char *)object - offsetof(struct holder, object));
    arena_free(&holder->arena);
    free(holder);
}

static void report(void *context, const struct progress *now)
{
    struct listener *listener = context;
    const struct convexd_settings *settings = listener->settings;
    if (!settings->progress(settings->context, now->iteration, now->objective, now->gap))
        listener->cancelled = true;
}

static enum error_code check_settings(const struct convexd_settings *s, struct error *error)
{
    if (s->tolerance >= 0 && s->tolerance <= 1 && s->absolute_tolerance >= 0 &&
        s->time_limit >= 0 && s->max_iterations >= 0 && s->threads >= 0 &&
        s->threads <= MOST_THREADS)
        return ERR_NONE;
    return error_invalid(error, "/settings",
                         "No setting may be negative, tolerance is at most 1 and threads at most "
                         "%d. Zero stands for the default.",
                         MOST_THREADS);
}

/* Solvers size their caches and choose their methods by the budget, so it cannot be endless. */
static size_t machine_memory(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

static enum error_code run_task(call_body *body, const void *input,
                                const struct convexd_settings *settings, struct holder *holder,
                                struct error *error)
{
    struct listener listener = {settings, false};
    struct core_budget cores = {settings->threads, settings->threads - 1};
    holder->budget.limit = settings->memory_limit ? settings->memory_limit : machine_memory();
    holder->arena = arena_create(&holder->budget);
    TRY(check_settings(settings, error));
    const struct task task = {
        .arena = &holder->arena,
        .error = error,
        .deadline = clock_seconds() + or_default(settings->time_limit, INFINITY),
        .cancelled = &listener.cancelled,
        .cores = settings->threads > 1 ? &cores : NULL,
        .report = settings->progress ? report : NULL,
        .listener = &listener,
    };
    return body(input, settings, &task, holder->object);
}

static void *fail(enum convexd_failure failure, const char *pointer, const char *message,
                  struct convexd_error *error)
{
    if (!error)
        return NULL;
    error->failure = failure;
    (void)snprintf(error->pointer, sizeof error->pointer, "%s", pointer);
    (void)snprintf(error->message, sizeof error->message, "%s", message);
    return NULL;
}

void *call_run(call_body *body, const void *input, size_t size,
               const struct convexd_settings *settings, struct convexd_error *error)
{
    static const struct convexd_settings defaults = {0};
    if (!input)
        return fail(
            CONVEXD_INVALID, "",
            "The problem, plan, model or X is NULL. Check what the call that made it returned.",
            error);
    if (!blas_setup())
        return fail(CONVEXD_SERIAL_BLAS, "",
                    "This OpenBLAS is the serial build, which gives wrong results to concurrent "
                    "callers. Install libopenblas0-pthread.",
                    error);
    struct holder *holder = calloc(1, sizeof *holder + size);
    if (!holder)
        return fail(CONVEXD_NO_MEMORY, "", "There is no memory left.", error);
    struct error cause;
    const enum error_code code =
        run_task(body, input, settings ? settings : &defaults, holder, &cause);
    if (code == ERR_NONE)
        return holder->object;
    convexd_free(holder->object);
    if (code == ERR_INVALID)
        return fail(CONVEXD_INVALID, cause.pointer, cause.message, error);
    if (code == ERR_MEMORY)
        return fail(CONVEXD_NO_MEMORY, "",
                    "The call needs more memory than memory_limit or the machine allows.", error);
    return fail(CONVEXD_CANCELLED, "",
                code == ERR_DEADLINE ? "The time limit passed." : "The call was cancelled.", error);
}

enum error_code call_outcome(const struct outcome *outcome, struct arena *arena,
                             struct convexd_outcome *out)
{
    size_t count = 0;
    for (const struct warning *w = outcome->warnings.first; w; w = w->next)
        count++;
    const char **texts = ARENA_ZEROED(arena, const char *, count + 1);
    TRY(arena_status(arena));
    *out =
        (struct convexd_outcome){(enum convexd_status)outcome->status, outcome->iterations, texts};
    for (const struct warning *w = outcome->warnings.first; w; w = w->next)
        *texts++ = w->text;
    return ERR_NONE;
}
