#include "core/base/simd.h"
#include "core/base/spread.h"
#include "core/qp/plan.h"

#include <stdio.h>

struct batch {
    const struct qp_plan *plan;
    const struct qp_vectors *cases;
    int count;
    const struct qp_options *options;
    struct qp_result *results;
};

/* Neighbouring cases tend to be alike, so each opens with the active set of the one before it. The
 * runs of cases that do so depend only on the count, so that threads change no answer. */
static int count_runs(int cases)
{
    enum { LONGEST_RUN = 8, RUNS_MULTIPLE = 4 };
    const int stride = LONGEST_RUN * RUNS_MULTIPLE;
    return smaller_int((cases + stride - 1) / stride * RUNS_MULTIPLE, cases);
}

static enum error_code solve_run(void *context, int run, const struct task *task,
                                 struct arena *kept)
{
    const struct batch *batch = context;
    const struct task keeping = task_in(task, kept);
    const int runs = count_runs(batch->count), first = (int)((long)batch->count * run / runs);
    const int end = (int)((long)batch->count * (run + 1) / runs);
    for (int index = first; index < end; index++) {
        struct qp_result *result = &batch->results[index];
        TRY(qp_solve_near(batch->plan, &batch->cases[index], index > first ? result - 1 : NULL,
                          batch->options, &keeping, result));
    }
    return ERR_NONE;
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
    const struct qp_data *data = &plan->data;
    struct batch batch = {plan, cases, count, options, results};
    TRY(check_cases(plan, cases, count, task->error));
    const double work_per_case =
        2e3 * (data->n + data->rows) + 20.0 * (double)matrix_stored(&data->P);
    return spread_pieces(task, count_runs(count), count * work_per_case, solve_run, &batch);
}
