#include "core/base/parallel.h"
#include "core/qp/plan.h"

#include <stdio.h>

struct batch {
    const struct qp_plan *plan;
    const struct qp_vectors *cases;
    const struct qp_options *options;
    const struct task *task;
    struct qp_result *results;
    struct arena *arenas; /* one for each lane */
    atomic_int failure;
};

static void solve_one(void *context, int index, int lane)
{
    struct batch *batch = context;
    struct task task = task_in(batch->task, &batch->arenas[lane]);
    task.report = NULL;
    if (batch->failure != ERR_NONE)
        return;
    const enum error_code code =
        qp_solve(batch->plan, &batch->cases[index], batch->options, &task, &batch->results[index]);
    if (code != ERR_NONE)
        batch->failure = (int)code;
    else if (lane == 0)
        task_report(batch->task, (struct progress){index + 1, batch->results[index].objective,
                                                   batch->results[index].residuals.gap});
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
        plan, cases, options, task, results, ARENA_NEW(task->arena, struct arena, lanes), ERR_NONE};
    TRY(arena_status(task->arena));
    TRY(check_cases(plan, cases, count, task->error));
    for (int lane = 0; lane < lanes; lane++)
        batch.arenas[lane] = arena_child(task->arena);
    const double work_per_case =
        2e3 * (data->n + data->rows) + 20.0 * (double)matrix_stored(&data->P);
    parallel_for(task, count, count * work_per_case, solve_one, &batch);
    for (int lane = 0; lane < lanes; lane++)
        arena_adopt(&batch.arenas[lane]);
    return (enum error_code)batch.failure;
}
