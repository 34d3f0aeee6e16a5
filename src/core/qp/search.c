#include "core/qp/search.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

enum error_code qp_prepared_create(const struct qp_data *data, const struct qp_prepared *relative,
                                   const struct task *task, struct qp_prepared *prepared)
{
    prepared->data = *data;
    if (relative)
        prepared->twins = relative->twins;
    else
        TRY(qp_find_twins(data, task->arena, &prepared->twins));
    TRY(qp_presolve(data, prepared->twins, task->arena, &prepared->presolve));
    return qp_instance_create(data, &prepared->presolve, relative ? relative->instance.model : NULL,
                              task, &prepared->instance);
}

enum error_code qp_search_create(const struct qp_prepared *prepared, struct qp_verifier *verifier,
                                 const struct task *task, struct qp_search *search)
{
    struct arena *arena = task->arena;
    const struct qp_data *data = &prepared->data;
    const struct qp_instance *instance = &prepared->instance;
    const struct remainder kept = prepared->presolve.kept;
    *search = (struct qp_search){
        .prepared = prepared,
        .task = task,
        .verifier = verifier,
        .units = {ARENA_ZEROED(arena, double, data->n), ARENA_ZEROED(arena, double, data->rows)},
        .y = ARENA_NEW(arena, double, (size_t)data->n + data->rows),
        .gradient = ARENA_NEW(arena, double, data->n),
        .finish_merit = INFINITY,
    };
    TRY(qp_answer_create(data, arena, &search->best));
    TRY(qp_answer_create(data, arena, &search->candidate));
    for (int k = 0; k < kept.n; k++)
        search->units.x[kept.variables[k]] = instance->size * instance->model->scales[k];
    for (int i = 0; i < kept.m; i++)
        search->units.y[kept.rows[i]] = qp_multiplier_unit(instance, kept.n + i);
    for (int r = 0; r < data->rows; r++)
        search->units.y[r] =
            search->units.y[prepared->twins.leader[r]] / fabs(prepared->twins.factor[r]);
    struct ipm_problem problem;
    TRY(qp_instance_pose(instance, task, &problem));
    return ipm_create(&problem, task, &search->ipm);
}

/* Px + q + C'y, which postsolve needs only on the fixed variables. */
static void find_gradient(const struct qp_search *search, const double *x)
{
    const struct qp_data *data = &search->prepared->data;
    const struct presolve *presolve = &search->prepared->presolve;
    for (int j = 0; j < data->n; j++)
        search->gradient[j] = presolve->lower[j] == presolve->upper[j]
                                  ? data->q[j] + row_dot(matrix_row(&data->P, j), x)
                                  : 0;
    for (int i = 0; i < presolve->kept.m && presolve->kept.n < data->n; i++) {
        const int r = presolve->kept.rows[i];
        row_add(qp_row(data, r), search->y[data->n + r], search->gradient);
    }
}

static void recover(const struct qp_search *search, struct ipm_point point,
                    struct qp_answer *answer)
{
    const struct qp_prepared *prepared = search->prepared;
    const struct qp_instance *instance = &prepared->instance;
    const struct presolve *presolve = &prepared->presolve;
    const struct remainder kept = presolve->kept;
    const int n = prepared->data.n;
    vector_copy(n, instance->fixed_x, answer->x);
    vector_fill(n + prepared->data.rows, 0, search->y);
    for (int k = 0; k < kept.n; k++) {
        const int j = kept.variables[k];
        answer->x[j] =
            clamp(point.x[k] * search->units.x[j], presolve->lower[j], presolve->upper[j]);
        search->y[j] = point.y[k] * qp_multiplier_unit(instance, k);
    }
    for (int i = 0; i < kept.m; i++)
        search->y[n + kept.rows[i]] = point.y[kept.n + i] * search->units.y[kept.rows[i]];
    find_gradient(search, answer->x);
    qp_postsolve(&prepared->data, prepared->twins, presolve, search->y, search->gradient,
                 answer->multipliers);
}

/* Verifies a point, and keeps it if it is the best so far, or if it passes and is preferred. */
static bool consider(struct qp_search *search, struct ipm_point point, bool preferred)
{
    recover(search, point, &search->candidate);
    const bool passes = qp_verify_optimum(search->verifier, search->units, &search->candidate);
    if ((passes && preferred) || search->candidate.excess < search->best.excess ||
        search->best.excess == INFINITY) {
        const struct qp_answer former = search->best;
        search->best = search->candidate;
        search->candidate = former;
    }
    return passes;
}

/* Multiplies a scaled objective into the caller's units. */
static double objective_unit(const struct qp_instance *instance)
{
    return instance->size * instance->size / instance->model->weight;
}

/* The verifier costs about a third of an iteration, so it sees only iterates that may pass. */
static bool may_pass(const struct qp_search *search, const struct ipm_measures *now,
                     struct progress progress)
{
    const struct qp_options *options = &search->verifier->options;
    const double allowed = options->absolute_tolerance > 0
                               ? options->absolute_tolerance
                               : options->tolerance * fabs(progress.objective);
    return progress.gap <= 2 * allowed || now->merit < 1e-13;
}

/* A finish costs about an iteration for each round. It is tried once the guess has nearly stopped
 * changing, and again only after real progress. */
static bool finish_is_due(const struct qp_search *search, const struct ipm_measures *now)
{
    const struct remainder kept = search->prepared->presolve.kept;
    const double share = now->undecided / (kept.n + kept.m + 1.0);
    if (!(now->merit < 0.03 * search->finish_merit))
        return false;
    return (now->undecided == 0 && now->merit < 1e-1) || now->iteration + now->undecided == 0 ||
           (share < 0.01 && now->merit < 1e-5) || now->merit < 1e-9;
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct qp_search *search = context;
    const struct qp_instance *instance = &search->prepared->instance;
    const double unit = objective_unit(instance);
    const struct progress progress = {now->iteration, now->objective * unit + instance->constant,
                                      now->gap * unit};
    task_report(search->task, progress);
    const bool plausible = may_pass(search, now, progress);
    if (finish_is_due(search, now) || (plausible && now->merit < 0.3 * search->finish_merit)) {
        struct ipm_point point;
        bool settled = false;
        search->finish_merit = now->merit;
        TRY(ipm_finish(ipm, 3, &point, &settled));
        *done = (settled || plausible) && consider(search, point, true);
    }
    if (!*done && plausible &&
        (qp_search_succeeded(search) || consider(search, ipm_current(ipm), false)))
        *done = search->iterations_since_pass++ >= 0;
    return ERR_NONE;
}

enum error_code qp_search_run(struct qp_search *search, int *budget)
{
    const int before = ipm_iterations(search->ipm);
    TRY(ipm_run(search->ipm, before + *budget, judge, search, &search->stop));
    *budget -= ipm_iterations(search->ipm) - before;
    if (search->stop != IPM_JUDGED && !qp_search_succeeded(search))
        consider(search, ipm_best(search->ipm), false);
    return ERR_NONE;
}
