/* Keeps the best iterate, and tells when the loop has stalled or is running away. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_IDLE_ITERATIONS = 30 };

static const double ROUNDING_MERIT = 1e-13;

/* Far from the optimum, the objective may shrink along with the gap, or the gap may grow while the
 * iterate becomes feasible. Both hide progress from the merit. Notes and tells whether there is
 * any. */
static bool progressed_from_afar(struct ipm *ipm)
{
    const struct ipm_measures *now = &ipm->now;
    const bool wide = now->gap > 0.01 * fabs(now->objective) + IPM_SMALL;
    const bool nearer =
        now->primal < 0.5 * ipm->record.noted_primal && now->primal > 1e-9 * ipm->sizes.primal;
    const bool progressed = wide && (nearer || now->gap < 0.9 * ipm->record.noted_gap);
    if (progressed || ipm->steps == 0)
        ipm->record.noted_gap = now->gap;
    if (nearer || ipm->steps == 0)
        ipm->record.noted_primal = now->primal;
    return progressed;
}

void track_iterate(struct ipm *ipm)
{
    const double merit = ipm->now.merit;
    const bool progressed = progressed_from_afar(ipm) || merit < 0.9 * ipm->record.best_merit;
    ipm->record.idle_iterations = progressed ? 0 : ipm->record.idle_iterations + 1;
    if (!(merit < ipm->record.best_merit))
        return;
    ipm->record.best_merit = merit;
    vector_copy(ipm->n, ipm->v, ipm->record.best.x);
    vector_copy(ipm->size, ipm->y, ipm->record.best.y);
    vector_copy(ipm->size - ipm->linear, ipm->at.s + ipm->sides.count, ipm->record.best.s);
}

struct ipm_point ipm_best(const struct ipm *ipm)
{
    return ipm->record.best;
}

/* Below this, a stall is put down to rounding. A curved cone's system is as ill-conditioned as the
 * orthant's, but not harmlessly so. */
static double rounding_merit(const struct ipm *ipm)
{
    return ipm->cone.weighed || ipm->cone.second_order.count ? 1e-6 : ROUNDING_MERIT;
}

enum ipm_stop track_stall(const struct ipm *ipm)
{
    return ipm->record.best_merit < rounding_merit(ipm) ? IPM_AT_ROUNDING : IPM_STALLED;
}

static bool has_stalled(const struct ipm *ipm)
{
    const int patience = ipm->record.best_merit < ROUNDING_MERIT        ? 3
                         : ipm->record.best_merit < rounding_merit(ipm) ? 5
                                                                        : MOST_IDLE_ITERATIONS;
    return ipm->record.idle_iterations >= patience || ipm->now.merit == INFINITY ||
           (ipm->cone.degree > 0 && ipm->now.gap < 1e-60);
}

/* Any feasible x has -support <= |[I C']y|_inf |x|_1, and any optimum has -q'x = x'Px + support.
 * An iterate that breaks either by a wide margin, or is simply huge, is running along a ray. */
static bool looks_divergent(const struct ipm *ipm)
{
    const double margin = 1e3;
    const struct magnitudes *sizes = &ipm->sizes;
    const bool infeasible = ipm->now.primal > 1e-6;
    if (sizes->primal > IPM_RUNAWAY || (infeasible && sizes->y_total > IPM_RUNAWAY * ipm->size))
        return true;
    const double descent = sizes->curvature / 2 - ipm->now.objective;
    if (descent > margin * (sizes->curvature + fabs(sizes->support) + sizes->y_total + 1))
        return true;
    if (-sizes->support < margin * (fabs(ipm->now.objective) + 1))
        return false;
    double imbalance = 0;
    for (int j = 0; j < ipm->n; j++)
        imbalance = larger(imbalance, fabs(ipm->Cty[j] + ipm->y[j]));
    return -sizes->support > margin * imbalance * (sizes->x_total + 1);
}

bool track_must_stop(struct ipm *ipm, enum ipm_stop *stop)
{
    if (has_stalled(ipm))
        *stop = track_stall(ipm);
    else if (ipm->now.iteration >= ipm->max_iterations)
        *stop = IPM_OUT_OF_ITERATIONS;
    else if (!ipm->record.may_diverge && looks_divergent(ipm))
        *stop = IPM_DIVERGING;
    else
        return false;
    ipm->record.may_diverge |= *stop == IPM_DIVERGING;
    return true;
}

enum solve_status ipm_unverified_status(enum ipm_stop stop)
{
    if (stop == IPM_OUT_OF_TIME)
        return STATUS_TIME_LIMIT;
    return stop == IPM_OUT_OF_ITERATIONS ? STATUS_ITERATION_LIMIT : STATUS_INACCURATE;
}
