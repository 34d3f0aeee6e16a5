#include "core/qp/search.h"

#include "core/linalg/vector.h"
#include "core/qp/judge.h"

static const double SURPRISE = 1e3, FIRST_MENDING = 1e-2;

enum error_code qp_search_create(const struct qp_prepared *prepared, struct qp_verifier *verifier,
                                 bool cautious, const struct task *task, struct qp_search *search)
{
    struct arena *arena = task->arena;
    const struct qp_data *data = &prepared->data;
    const struct qp_prepared *posed = qp_posed(prepared);
    *search = (struct qp_search){
        .prepared = prepared,
        .task = task,
        .verifier = verifier,
        .finish_merit = INFINITY,
        .mend_below = FIRST_MENDING,
        .far_allowed = cautious,
        .zeroed = ARENA_ZEROED(arena, double,
                               data->block_count ? (size_t)posed->data.n + posed->data.rows : 0),
        .origin = ARENA_ZEROED(arena, double, data->block_count ? posed->data.n : 0),
        .aimless =
            data->block_count && !matrix_stored(&data->P) && vector_largest(data->n, data->q) == 0,
    };
    TRY(qp_answer_create(data, arena, &search->best));
    TRY(qp_answer_create(data, arena, &search->candidate));
    TRY(qp_recovery_create(prepared, &verifier->options, arena, &search->recovery));
    struct ipm_problem problem;
    TRY(qp_instance_pose(&posed->instance, task, &problem));
    /* On a curved cone dx shrinks only as the root of the gap, too slowly to be left in P dx. */
    problem.equal_steps = cautious || (data->block_count && matrix_stored(&data->P) > 0);
    return ipm_create(&problem, task, &search->ipm);
}

static double multiplier_of(const struct qp_result *result, int row)
{
    const int m = result->inequalities;
    return row < m ? result->multipliers.z[row] : result->multipliers.y[row - m];
}

void qp_search_expect(struct qp_search *search, const struct qp_result *similar)
{
    const struct qp_prepared *prepared = search->prepared;
    const struct presolve *presolve = &prepared->presolve;
    const struct qp_multipliers m = similar->multipliers;
    const int n = prepared->data.n;
    for (int k = 0; k < presolve->kept.n + presolve->kept.m; k++) {
        const int a = k < presolve->kept.n ? presolve->kept.variables[k]
                                           : n + presolve->kept.rows[k - presolve->kept.n];
        const int below = presolve->lower_source[a], above = presolve->upper_source[a];
        if (!isinf(presolve->lower[a]) &&
            (below < 0 ? m.z_lb[a] : multiplier_of(similar, below)) != 0)
            ipm_expect(search->ipm, k, -1);
        else if (!isinf(presolve->upper[a]) &&
                 (above < 0 ? m.z_ub[a] : multiplier_of(similar, above)) != 0)
            ipm_expect(search->ipm, k, 1);
    }
    search->expecting = true;
}

enum error_code qp_search_run(struct qp_search *search, int *budget)
{
    const int before = ipm_iterations(search->ipm), limit = before + *budget;
    const bool blocks = search->prepared->data.block_count > 0;
    const int spent = search->verifier->options.max_iterations - *budget;
    search->spent_elsewhere = spent - before;
    search->next_report = spent > 0 ? spent + 1 : 0;
    if (before == 0 && !blocks)
        TRY(qp_finish_at_once(search, *budget));
    if (!qp_search_succeeded(search))
        TRY(ipm_run(search->ipm, limit, blocks ? qp_judge_conic : qp_judge_linear, search,
                    &search->stop));
    *budget = limit - ipm_iterations(search->ipm);
    if (!qp_search_succeeded(search))
        qp_consider(search, ipm_best(search->ipm), false);
    search->far_allowed = true;
    return ERR_NONE;
}

enum error_code qp_search_run_to_the_end(struct qp_search *search, int *budget)
{
    do
        TRY(qp_search_run(search, budget));
    while (search->stop == IPM_DIVERGING && !qp_search_succeeded(search));
    return ERR_NONE;
}

const double *qp_search_surprise(struct qp_search *search)
{
    if (search->prepared->dual)
        return NULL;
    const struct ipm_point last = ipm_current(search->ipm);
    const double size = vector_largest(search->prepared->presolve.kept.n, last.x);
    if (!isnormal(size) || (size < SURPRISE && size > 1 / SURPRISE))
        return NULL;
    qp_recover(&search->recovery, last, &search->candidate);
    return search->candidate.x;
}
