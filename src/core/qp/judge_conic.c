#include "core/linalg/vector.h"
#include "core/qp/judge.h"

static const double NEAR_ZERO = 1e-7, LAST_MENDING = 1e-4;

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
        if (qp_consider(search, (struct ipm_point){point.x, search->zeroed, point.s}, false))
            return true;
    }
    if (!(search->aimless && dualised) && !(near && vector_largest(n, point.x) < NEAR_ZERO))
        return false;
    return qp_consider(search, (struct ipm_point){search->origin, point.y, NULL}, false) ||
           (near && qp_consider(search,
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
enum error_code qp_judge_conic(void *context, struct ipm *ipm, const struct ipm_measures *now,
                               bool *done)
{
    struct qp_search *search = context;
    const struct ipm_point point = ipm_current(ipm);
    const bool plausible =
        qp_may_pass(search, now) || now->gap < 0.01 * search->verifier->options.tolerance;
    qp_report(search, ipm_current(ipm), now->iteration);
    *done = (search->watcher.suffices && show_watcher(search, now)) ||
            (plausible && qp_consider(search, point, false)) ||
            passes_at_zero(search, point, now->gap);
    return *done ? ERR_NONE : mend_for_watcher(search, now->merit);
}
