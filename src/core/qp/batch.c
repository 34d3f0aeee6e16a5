#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/qp/plan.h"

#include <stdio.h>

struct batch {
    const struct qp_plan *plan;
    const struct qp_vectors *cases;
    int count;
    const struct qp_options *options;
    const struct task *task;
    struct qp_result *results;
    struct arena *arenas; /* one for each lane */
    atomic_int failure;
};

/* Neighbouring cases tend to be alike, so each opens with the active set of the one before it. The
 * runs of cases that do so depend only on the count, so that threads change no answer. */
static int count_runs(int cases)
{
    enum { LONGEST_RUN = 8, RUNS_MULTIPLE = 4 };
    const int stride = LONGEST_RUN * RUNS_MULTIPLE;
    return smaller_int((cases + stride - 1) / stride * RUNS_MULTIPLE, cases);
}

static void solve_run(void *context, int run, int lane)
{
    struct batch *batch = context;
    struct task task = task_in(batch->task, &batch->arenas[lane]);
    const int runs = count_runs(batch->count), first = (int)((long)batch->count * run / runs);
    const int end = (int)((long)batch->count * (run + 1) / runs);
    task.report = NULL;
    for (int index = first; index < end && batch->failure == ERR_NONE; index++) {
        struct qp_result *result = &batch->results[index];
        const enum error_code code =
            qp_solve_near(batch->plan, &batch->cases[index], index > first ? result - 1 : NULL,
                          batch->options, &task, result);
        if (code != ERR_NONE)
            batch->failure = (int)code;
        else if (lane == 0)
            task_report(batch->task,
                        (struct progress){index + 1, result->objective, result->residuals.gap});
    }
}

static enum error_code check_cases(const struct qp_plan *plan, const struct qp_vectors *cases,
                                   int count, struct error *error)
{
    for (int index = 0; index < count; index++) {
        struct qp_data data = plan->data;
        char prefix[32];
        (void)snprintf(prefix, sizeof prefix, "/cases/%d", index);
        TRY(qp_data_change(&data, &cases[index], prefix, error));
    }
    return ERR_NONE;
}

enum error_code qp_solve_batch(const struct qp_plan *plan, const struct qp_vectors *cases,
                               int count, const struct qp_options *options, const struct task *task,
                               struct qp_result *results)
{
    const int lanes = parallel_lanes(task);
    const struct qp_data *data = &plan->data;
    struct batch batch = {
        plan,    cases, count, options, task, results, ARENA_NEW(task->arena, struct arena, lanes),
        ERR_NONE};
    TRY(arena_status(task->arena));
    TRY(check_cases(plan, cases, count, task->error));
    for (int lane = 0; lane < lanes; lane++)
        batch.arenas[lane] = arena_child(task->arena);
    const double work_per_case =
        2e3 * (data->n + data->rows) + 20.0 * (double)matrix_stored(&data->P);
    parallel_for(task, count_runs(count), count * work_per_case, solve_run, &batch);
    for (int lane = 0; lane < lanes; lane++)
        arena_adopt(&batch.arenas[lane]);
    return (enum error_code)batch.failure;
}
