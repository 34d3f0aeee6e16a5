#include "core/qp/search.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

enum { OPENING_ROUNDS = 15, FINISH_ROUNDS = 4, MOST_EXTRA_STEPS = 6 };

static const double SURPRISE = 1e3, NEAR_ZERO = 1e-7, FIRST_MENDING = 1e-2, LAST_MENDING = 1e-4;

static bool is_curved_throughout(const struct qp_search *search)
{
    const struct balance *balance = &search->prepared->instance.model->balance;
    bool curved = true;
    for (int j = 0; j < balance->n; j++)
        curved &= balance->curvature[j] > 0;
    return curved;
}

static bool may_hide_curvature(const struct qp_search *search)
{
    return !search->prepared->instance.model->sparse && is_curved_throughout(search);
}

/* With no inequality the finish needs no iterate, and with curvature in every variable it seldom
 * does. From no guess, though, it pays only in the dense back end, which drops what is pinned.
 */
static bool may_finish_at_once(const struct qp_search *search)
{
    const struct qp_instance *instance = &search->prepared->instance;
    const struct balance *balance = &instance->model->balance;
    const bool promising = (!(instance->model->sparse || search->singular) || search->expecting) &&
                           is_curved_throughout(search);
    bool limited = false;
    for (int a = 0; a < balance->n + balance->m && !promising && !limited; a++)
        limited = instance->lower[a] < instance->upper[a] &&
                  !(isinf(instance->lower[a]) && isinf(instance->upper[a]));
    return !limited;
}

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

/* Verifies a point, and keeps it if it is the best so far, or if it passes and is preferred. Far
 * out, rounding can hide a clash or a descent, so such a point waits until those were looked for.
 */
static bool consider(struct qp_search *search, struct ipm_point point, bool preferred)
{
    qp_recover(&search->recovery, point, &search->candidate);
    qp_verify_optimum(search->verifier, search->recovery.units, &search->candidate);
    if (!search->far_allowed &&
        vector_largest(qp_posed(search->prepared)->presolve.kept.n, point.x) > IPM_RUNAWAY)
        search->candidate.excess = INFINITY;
    const bool passes = search->candidate.excess <= 1;
    if ((passes && preferred) || search->candidate.excess < search->best.excess ||
        search->best.excess == INFINITY) {
        const struct qp_answer former = search->best;
        search->best = search->candidate;
        search->candidate = former;
    }
    return passes;
}

/* A finish that passes is made more exact, as far as that passes too. */
static enum error_code consider_finish(struct qp_search *search, struct ipm_point point,
                                       bool *passes)
{
    *passes = consider(search, point, true);
    if (*passes && ipm_snap(search->ipm))
        consider(search, point, true);
    bool improved = false;
    if (*passes && may_hide_curvature(search))
        TRY(ipm_finish_undamped(search->ipm, OPENING_ROUNDS, &improved));
    if (improved && consider(search, point, true) && ipm_snap(search->ipm))
        consider(search, point, true);
    return ERR_NONE;
}

/* The verifier costs about a third of an iteration, so it sees only iterates that may pass. */
static bool may_pass(const struct qp_search *search, const struct ipm_measures *now)
{
    const struct qp_options *options = &search->verifier->options;
    const struct qp_instance *instance = &qp_posed(search->prepared)->instance;
    const double objective = now->objective * instance->objective_unit + instance->constant;
    const double allowed = options->absolute_tolerance > 0 ? options->absolute_tolerance
                                                           : options->tolerance * fabs(objective);
    return (now->gap * instance->objective_unit <= 2 * allowed && now->merit < 0.1) ||
           now->merit < 1e-13;
}

static void report_progress(struct qp_search *search, int iteration)
{
    struct qp_answer *answer = &search->candidate;
    qp_recover(&search->recovery, ipm_current(search->ipm), answer);
    qp_verify_optimum(search->verifier, search->recovery.units, answer);
    task_report(search->task,
                (struct progress){iteration, answer->objective, answer->residuals.gap});
}

/* A round of the finish costs a little less than a step. It is tried once the guess has nearly
 * stopped changing, and again only after real progress. */
static bool finish_is_due(const struct qp_search *search, const struct ipm_measures *now)
{
    const struct remainder kept = search->prepared->presolve.kept;
    const double share = now->undecided / (kept.n + kept.m + 1.0);
    const double due_below = share == 0 ? 1e-1 : share < 0.01 ? 1e-5 : 1e-9;
    return now->merit < smaller(due_below, 0.03 * search->finish_merit);
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct qp_search *search = context;
    if (search->task->report)
        report_progress(search, now->iteration);
    const bool plausible = may_pass(search, now);
    if (finish_is_due(search, now) || (plausible && now->merit < 0.3 * search->finish_merit)) {
        struct ipm_point point;
        bool settled = false;
        search->finish_merit = now->merit;
        TRY(ipm_finish(ipm, FINISH_ROUNDS, &point, &settled));
        if (settled || (plausible && !may_hide_curvature(search)))
            TRY(consider_finish(search, point, done));
    }
    if (*done || !plausible)
        return ERR_NONE;
    /* An iterate that passes is kept, but the finish gets another try for its exact bounds. It gets
     * several where a dense P may hide small curvature, and so a large error in x, in the gap. */
    const int extra = may_hide_curvature(search) ? MOST_EXTRA_STEPS : 1;
    if (qp_search_succeeded(search) || consider(search, ipm_current(ipm), false))
        *done = ++search->iterations_since_pass > extra;
    return ERR_NONE;
}

/* The point's multipliers, without those of the linear rows and whole blocks that are near zero. */
static double *drop_idle_multipliers(const struct qp_search *search, const double *y)
{
    const struct qp_prepared *posed = qp_posed(search->prepared);
    const int linear = posed->presolve.kept.n + posed->presolve.kept.m;
    double *kept = search->zeroed;
    for (int a = 0; a < linear; a++)
        kept[a] = fabs(y[a]) < NEAR_ZERO ? 0 : y[a];
    for (int b = 0; b < posed->data.block_count; b++) {
        const int first = linear + posed->data.blocks[b].first, size = posed->data.blocks[b].size;
        vector_copy(size, y + first, kept + first);
        if (vector_largest(size, y + first) < NEAR_ZERO)
            vector_fill(size, 0, kept + first);
    }
    return kept;
}

/* Iterates never reach an x or row multipliers of zero, and nothing is small beside zero, so each
 * is tried outright. Without an objective, the problem's own multipliers are always worth it. */
static bool passes_at_zero(struct qp_search *search, struct ipm_point point, double gap)
{
    const struct qp_prepared *posed = qp_posed(search->prepared);
    const int n = posed->presolve.kept.n, rows = posed->presolve.kept.m + posed->data.B.rows;
    const bool dualised = search->prepared->dual != NULL, near = gap < NEAR_ZERO;
    if ((search->aimless && !dualised) || (near && vector_largest(rows, point.y + n) < NEAR_ZERO)) {
        vector_copy(n, point.y, search->zeroed);
        vector_fill(rows, 0, search->zeroed + n);
        if (consider(search, (struct ipm_point){point.x, search->zeroed, point.s}, false))
            return true;
    }
    if (!(search->aimless && dualised) && !(near && vector_largest(n, point.x) < NEAR_ZERO))
        return false;
    return consider(search, (struct ipm_point){search->origin, point.y, NULL}, false) ||
           (near && consider(search,
                             (struct ipm_point){search->origin,
                                                drop_idle_multipliers(search, point.y), NULL},
                             false));
}

static bool show_watcher(struct qp_search *search, const struct ipm_measures *now)
{
    qp_recover(&search->recovery, ipm_current(search->ipm), &search->candidate);
    return search->watcher.suffices(search->watcher.context, &search->candidate, now->merit);
}

static enum error_code judge_mended(void *context, struct ipm *ipm, const struct ipm_measures *now,
                                    bool *done)
{
    struct qp_search *search = context;
    (void)ipm;
    *done = show_watcher(search, now) || *search->watcher.balanced;
    return ERR_NONE;
}

static enum error_code mend_for_watcher(struct qp_search *search, double merit)
{
    const bool *balanced = search->prepared->dual ? NULL : search->watcher.balanced;
    if (!balanced || *balanced || !(merit < search->mend_below))
        return ERR_NONE;
    search->mend_below = merit > LAST_MENDING ? 0.01 * merit : 0;
    return ipm_mend(search->ipm, judge_mended, search);
}

/* Blocks have no finish, so the first iterate that passes is the answer. */
static enum error_code judge_with_blocks(void *context, struct ipm *ipm,
                                         const struct ipm_measures *now, bool *done)
{
    struct qp_search *search = context;
    const struct ipm_point point = ipm_current(ipm);
    const bool plausible =
        may_pass(search, now) || now->gap < 0.01 * search->verifier->options.tolerance;
    if (search->task->report)
        report_progress(search, now->iteration);
    *done = (search->watcher.suffices && show_watcher(search, now)) ||
            (plausible && consider(search, point, false)) ||
            passes_at_zero(search, point, now->gap);
    return *done ? ERR_NONE : mend_for_watcher(search, now->merit);
}

static enum error_code finish_at_once(struct qp_search *search, int budget)
{
    struct ipm_point point;
    bool settled = false;
    const enum error_code code =
        ipm_finish(search->ipm, smaller_int(OPENING_ROUNDS, budget), &point, &settled);
    bool passes = false;
    if (settled)
        TRY(consider_finish(search, point, &passes));
    if (passes)
        search->stop = IPM_JUDGED;
    return code == ERR_DEADLINE ? ERR_NONE : code;
}

enum error_code qp_search_run(struct qp_search *search, int *budget)
{
    const int before = ipm_iterations(search->ipm), limit = before + *budget;
    const bool blocks = search->prepared->data.block_count > 0;
    if (before == 0 && !blocks && may_finish_at_once(search))
        TRY(finish_at_once(search, *budget));
    if (!qp_search_succeeded(search))
        TRY(ipm_run(search->ipm, limit, blocks ? judge_with_blocks : judge, search, &search->stop));
    *budget = limit - ipm_iterations(search->ipm);
    if (!qp_search_succeeded(search))
        consider(search, ipm_best(search->ipm), false);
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
