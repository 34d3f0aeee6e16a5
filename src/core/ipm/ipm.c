/* Mehrotra's predictor-corrector method (1992) with Gondzio's centrality correctors (1996). */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_IDLE_ITERATIONS = 30, MOST_FACTORISATIONS_PER_STEP = 3 };

static const double SHORT_STEP = 0.3, ROUNDING_MERIT = 1e-13;

static struct step_lengths within(const struct ipm *ipm, struct step_lengths limits, double share)
{
    const double primal = smaller(1, share * limits.primal), dual = smaller(1, share * limits.dual);
    const double both = smaller(primal, dual);
    return ipm->problem.equal_steps ? (struct step_lengths){both, both}
                                    : (struct step_lengths){primal, dual};
}

static void take_trial(struct ipm *ipm)
{
    const struct direction taken = ipm->trial;
    ipm->trial = ipm->step;
    ipm->step = taken;
}

/* Another corrector costs a solve, so it is worth more where a factorisation costs many. */
static int correctors_worth_trying(const struct ipm *ipm)
{
    const double solves = ipm->problem.kkt.solves_per_factor;
    return (solves > 2) + (solves > 6) + (solves > 20);
}

static void correct_centrality(struct ipm *ipm, double target)
{
    for (int tried = 0;; tried++) {
        const struct step_lengths have = within(ipm, ipm->step.limits, 1);
        const double shorter = smaller(have.primal, have.dual);
        if (shorter > 0.9 || tried >= correctors_worth_trying(ipm) + (shorter < 0.5))
            return;
        const struct step_lengths hoped = {smaller(1, 1.5 * have.primal + 0.2),
                                           smaller(1, 1.5 * have.dual + 0.2)};
        vector_copy(ipm->cone.size, ipm->step.shift, ipm->trial.shift);
        cone_recentre(&ipm->cone, ipm->at, ipm->step.pair, hoped, target, ipm->trial.shift);
        newton_solve(ipm, &ipm->trial);
        const struct step_lengths got = within(ipm, ipm->trial.limits, 1);
        if (!(got.primal * got.dual > 1.01 * have.primal * have.dual))
            return;
        take_trial(ipm);
    }
}

/* Semidefinite blocks have no centrality corrector, so a short predictor earns more centring (Toh,
 * Todd and Tutuncu, 1999). Nor does the gap outrun the dual residual, for nothing that a smaller
 * gap does to the system's condition can be undone. */
static double semidefinite_target(const struct ipm *ipm, double left, struct step_lengths reach)
{
    const double gap = ipm->now.gap, shorter = smaller(reach.primal, reach.dual);
    const double lagging = (1 - reach.dual) * ipm_dual_residual_worth(ipm);
    return larger(pow(left, 1 + 2 * shorter * shorter) * gap, smaller(lagging, gap / 2));
}

/* Mehrotra's target for s z. It may rise instead while the primal residual that the predictor
 * cannot remove is worth more than the gap: the multipliers then have yet to grow to their size. */
static double choose_target(const struct ipm *ipm, struct cone_pair predictor,
                            struct step_lengths reach)
{
    const double gap = ipm->now.gap, missed = 1 - reach.primal;
    const double left = clamp(cone_gap_after(&ipm->cone, ipm->at, predictor, reach) / gap, 0, 1);
    const double worth = 3 * missed * missed * missed * ipm_infeasibility_worth(ipm);
    const double aimed =
        ipm->cone.weighed ? semidefinite_target(ipm, left, reach) : left * left * left * gap;
    return larger(aimed, smaller(worth, 10 * gap)) / ipm->cone.degree;
}

static void predict_and_correct(struct ipm *ipm)
{
    const struct cone *cone = &ipm->cone;
    struct direction *predictor = &ipm->trial;

    cone_aim(cone, ipm->at, NULL, 0, predictor->shift);
    newton_solve(ipm, predictor);
    if (cone->degree == 0) {
        take_trial(ipm);
        return;
    }
    const struct step_lengths reach = within(ipm, predictor->limits, 1);
    const double target = choose_target(ipm, predictor->pair, reach);

    /* The second-order term is that of a full step, so a short predictor's is damped. */
    const double trust = 3 * sqrt(reach.primal * reach.dual);
    if (trust < 1 && !cone->weighed)
        vector_scale(cone->size, trust, predictor->pair.s);
    cone_aim(cone, ipm->at, &predictor->pair, target, ipm->step.shift);
    newton_solve(ipm, &ipm->step);
    if (!cone->weighed)
        correct_centrality(ipm, target);
}

/* Near the optimum, steps may go nearly all the way to the boundary of the orthant. A curved one is
 * kept further off, the more so the shorter the step (Toh, Todd and Tutuncu, 1999). */
static double margin_to_keep(const struct ipm *ipm)
{
    const struct cone *cone = &ipm->cone;
    const struct step_lengths reach = within(ipm, ipm->step.limits, 1);
    const double missed = 1 - smaller(reach.primal, reach.dual);
    if (cone->size == cone->orthant)
        return clamp(ipm->now.merit, 1e-3, 0.01);
    return cone->weighed ? 0.02 + 0.09 * missed
                         : 0.01 + (cone->second_order.count ? 0.05 * missed : 0);
}

static enum error_code take_step(struct ipm *ipm)
{
    bool confirmed = false;
    for (int tries = 0; !confirmed && tries < MOST_FACTORISATIONS_PER_STEP; tries++) {
        TRY(newton_factor(ipm));
        predict_and_correct(ipm);
        confirmed = newton_confirm(ipm, &ipm->step);
    }

    const struct step_lengths lengths =
        newton_reconcile(ipm, within(ipm, ipm->step.limits, 1 - margin_to_keep(ipm)));
    TRY(ipm_advance(ipm, lengths));
    if (larger(lengths.primal, lengths.dual) < SHORT_STEP)
        ipm_boost_multipliers(ipm);
    return ERR_NONE;
}

/* Far from the optimum, the objective may shrink along with the gap, or the gap may grow while the
 * iterate becomes feasible. Both hide progress from the merit. Notes and tells whether there is
 * any. */
static bool progressed_from_afar(struct ipm *ipm)
{
    const struct ipm_measures *now = &ipm->now;
    const bool wide = now->gap > 0.01 * fabs(now->objective) + IPM_SMALL;
    const bool nearer =
        now->primal < 0.5 * ipm->noted_primal && now->primal > 1e-9 * ipm->sizes.primal;
    const bool progressed = wide && (nearer || now->gap < 0.9 * ipm->noted_gap);
    if (progressed || ipm->steps == 0)
        ipm->noted_gap = now->gap;
    if (nearer || ipm->steps == 0)
        ipm->noted_primal = now->primal;
    return progressed;
}

static void keep_if_best(struct ipm *ipm)
{
    const double merit = ipm->now.merit;
    const bool progressed = progressed_from_afar(ipm) || merit < 0.9 * ipm->best_merit;
    ipm->idle_iterations = progressed ? 0 : ipm->idle_iterations + 1;
    if (!(merit < ipm->best_merit))
        return;
    ipm->best_merit = merit;
    vector_copy(ipm->n, ipm->v, ipm->best.x);
    vector_copy(ipm->size, ipm->y, ipm->best.y);
    vector_copy(ipm->size - ipm->linear, ipm->at.s + ipm->sides.count, ipm->best.s);
}

/* Below this, a stall is put down to rounding. A curved cone's system is as ill-conditioned as the
 * orthant's, but not harmlessly so. */
static double rounding_merit(const struct ipm *ipm)
{
    return ipm->cone.weighed || ipm->cone.second_order.count ? 1e-6 : ROUNDING_MERIT;
}

static enum ipm_stop stall_of(const struct ipm *ipm)
{
    return ipm->best_merit < rounding_merit(ipm) ? IPM_AT_ROUNDING : IPM_STALLED;
}

static bool has_stalled(const struct ipm *ipm)
{
    const int patience = ipm->best_merit < ROUNDING_MERIT        ? 3
                         : ipm->best_merit < rounding_merit(ipm) ? 5
                                                                 : MOST_IDLE_ITERATIONS;
    return ipm->idle_iterations >= patience || ipm->now.merit == INFINITY ||
           (ipm->cone.degree > 0 && ipm->now.gap < 1e-60);
}

static enum error_code iterate(struct ipm *ipm, ipm_judge *judge, void *context,
                               enum ipm_stop *stop)
{
    if (!ipm->started)
        TRY(ipm_start(ipm));
    for (bool done = false;;) {
        ipm_measure(ipm);
        keep_if_best(ipm);
        if (ipm->now.merit < INFINITY)
            TRY(judge(context, ipm, &ipm->now, &done));
        if (done)
            *stop = IPM_JUDGED;
        else if (has_stalled(ipm))
            *stop = stall_of(ipm);
        else if (ipm->now.iteration >= ipm->max_iterations)
            *stop = IPM_OUT_OF_ITERATIONS;
        else if (!ipm->divergence_reported && ipm_looks_divergent(ipm))
            *stop = IPM_DIVERGING;
        else {
            TRY(task_poll(ipm->task));
            TRY(take_step(ipm));
            continue;
        }
        return ERR_NONE;
    }
}

enum error_code ipm_run(struct ipm *ipm, int max_iterations, ipm_judge *judge, void *context,
                        enum ipm_stop *stop)
{
    ipm->max_iterations = max_iterations;
    const enum error_code code = iterate(ipm, judge, context, stop);
    if (code == ERR_DEADLINE || code == ERR_PIVOT)
        *stop = code == ERR_DEADLINE ? IPM_OUT_OF_TIME : stall_of(ipm);
    else if (code != ERR_NONE)
        return code;
    ipm->divergence_reported |= *stop == IPM_DIVERGING;
    return ERR_NONE;
}

enum error_code ipm_run_to_the_end(struct ipm *ipm, int max_iterations, ipm_judge *judge,
                                   void *context, enum ipm_stop *stop)
{
    ipm->divergence_reported = true;
    return ipm_run(ipm, max_iterations, judge, context, stop);
}

int ipm_iterations(const struct ipm *ipm)
{
    return ipm->now.iteration;
}

struct ipm_point ipm_current(const struct ipm *ipm)
{
    return (struct ipm_point){ipm->v, ipm->y, ipm->at.s + ipm->sides.count};
}

struct ipm_point ipm_best(const struct ipm *ipm)
{
    return ipm->best;
}

enum solve_status ipm_unverified_status(enum ipm_stop stop)
{
    if (stop == IPM_OUT_OF_TIME)
        return STATUS_TIME_LIMIT;
    return stop == IPM_OUT_OF_ITERATIONS ? STATUS_ITERATION_LIMIT : STATUS_INACCURATE;
}
