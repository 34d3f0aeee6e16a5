/* With linear constraints alone, the answer to prefer is the finish's, for its exact bounds. */
#include "core/qp/judge.h"

enum { OPENING_ROUNDS = 15, FINISH_ROUNDS = 4, MOST_EXTRA_STEPS = 6 };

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

/* A finish that passes is made more exact, as far as that passes too. */
static enum error_code consider_finish(struct qp_search *search, struct ipm_point point,
                                       bool *passes)
{
    *passes = qp_consider(search, point, true);
    if (*passes && ipm_snap(search->ipm))
        qp_consider(search, point, true);
    bool improved = false;
    if (*passes && may_hide_curvature(search))
        TRY(ipm_finish_undamped(search->ipm, OPENING_ROUNDS, &improved));
    if (improved && qp_consider(search, point, true) && ipm_snap(search->ipm))
        qp_consider(search, point, true);
    return ERR_NONE;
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

enum error_code qp_finish_at_once(struct qp_search *search, int budget)
{
    struct ipm_point point;
    bool settled = false;
    if (!may_finish_at_once(search))
        return ERR_NONE;
    ipm_watch_opening(search->ipm, qp_report, search);
    const enum error_code code =
        ipm_finish(search->ipm, smaller_int(OPENING_ROUNDS, budget), &point, &settled);
    bool passes = false;
    if (settled)
        TRY(consider_finish(search, point, &passes));
    if (passes)
        search->stop = IPM_JUDGED;
    return code == ERR_DEADLINE ? ERR_NONE : code;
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

enum error_code qp_judge_linear(void *context, struct ipm *ipm, const struct ipm_measures *now,
                                bool *done)
{
    struct qp_search *search = context;
    qp_report(search, ipm_current(ipm), now->iteration);
    const bool plausible = qp_may_pass(search, now);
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
    if (qp_search_succeeded(search) || qp_consider(search, ipm_current(ipm), false))
        *done = ++search->iterations_since_pass > extra;
    return ERR_NONE;
}
