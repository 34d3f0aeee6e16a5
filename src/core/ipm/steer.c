/* The choices that the method leaves open: how far to aim, how many correctors to try, and how far
 * to step. They decide how many iterations a problem takes, but not what its solution is. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

static const double SHORT_STEP = 0.3;

static struct step_lengths within(const struct ipm *ipm, struct step_lengths limits, double share)
{
    const double primal = smaller(1, share * limits.primal), dual = smaller(1, share * limits.dual);
    const double both = smaller(primal, dual);
    return ipm->problem.equal_steps ? (struct step_lengths){both, both}
                                    : (struct step_lengths){primal, dual};
}

struct step_lengths steer_reach(const struct ipm *ipm, const struct direction *direction)
{
    return within(ipm, direction->limits, 1);
}

/* Another corrector costs a solve, so it is worth more where a factorisation costs many. */
bool steer_wants_corrector(const struct ipm *ipm, struct step_lengths reach, int tried)
{
    const double solves = ipm->problem.kkt.solves_per_factor;
    const double shorter = smaller(reach.primal, reach.dual);
    const int worth_trying = (solves > 2) + (solves > 6) + (solves > 20) + (shorter < 0.5);
    return !ipm->cone.weighed && !(shorter > 0.9) && tried < worth_trying;
}

/* The primal residual times its multipliers. */
static double infeasibility_worth(const struct ipm *ipm)
{
    const int n = ipm->n;
    return fabs(vector_dot(ipm->cone.size, ipm->at.z, ipm->slack_residual) -
                vector_dot(ipm->size - n, ipm->y + n, ipm->residual + n));
}

/* The dual residual times the variables, without cancellation. */
static double dual_residual_worth(const struct ipm *ipm)
{
    double worth = 0;
    for (int j = 0; j < ipm->n; j++)
        worth += fabs(ipm->v[j] * ipm->residual[j]);
    return worth;
}

/* Semidefinite blocks have no centrality corrector, so a short predictor earns more centring (Toh,
 * Todd and Tutuncu, 1999). Nor does the gap outrun the dual residual, for nothing that a smaller
 * gap does to the system's condition can be undone. */
static double semidefinite_target(const struct ipm *ipm, double left, struct step_lengths reach)
{
    const double gap = ipm->now.gap, shorter = smaller(reach.primal, reach.dual);
    const double lagging = (1 - reach.dual) * dual_residual_worth(ipm);
    return larger(pow(left, 1 + 2 * shorter * shorter) * gap, smaller(lagging, gap / 2));
}

/* Mehrotra's target for s z. It may rise instead while the primal residual that the predictor
 * cannot remove is worth more than the gap: the multipliers then have yet to grow to their size. */
double steer_target(const struct ipm *ipm, struct cone_pair predictor, struct step_lengths reach)
{
    const double gap = ipm->now.gap, missed = 1 - reach.primal;
    const double left = clamp(cone_gap_after(&ipm->cone, ipm->at, predictor, reach) / gap, 0, 1);
    const double worth = 3 * missed * missed * missed * infeasibility_worth(ipm);
    const double aimed =
        ipm->cone.weighed ? semidefinite_target(ipm, left, reach) : left * left * left * gap;
    return larger(aimed, smaller(worth, 10 * gap)) / ipm->cone.degree;
}

/* The second-order term is that of a full step, so a short predictor's is damped. */
void steer_damp(const struct ipm *ipm, struct cone_pair predictor, struct step_lengths reach)
{
    const double trust = 3 * sqrt(reach.primal * reach.dual);
    if (trust < 1 && !ipm->cone.weighed)
        vector_scale(ipm->cone.size, trust, predictor.s);
}

/* Near the optimum, steps may go nearly all the way to the boundary of the orthant. A curved one is
 * kept further off, the more so the shorter the step (Toh, Todd and Tutuncu, 1999). */
static double margin_to_keep(const struct ipm *ipm)
{
    const struct cone *cone = &ipm->cone;
    const struct step_lengths reach = steer_reach(ipm, &ipm->step);
    const double missed = 1 - smaller(reach.primal, reach.dual);
    if (cone->size == cone->orthant)
        return clamp(ipm->now.merit, 1e-3, 0.01);
    return cone->weighed ? 0.02 + 0.09 * missed
                         : 0.01 + (cone->second_order.count ? 0.05 * missed : 0);
}

/* Unequal lengths add their difference times P dx to the dual residual. This shortens the longer
 * one until that is no more than the residual is now, or than the gap makes harmless. */
static struct step_lengths reconcile(const struct ipm *ipm, struct step_lengths lengths)
{
    const double harmless = larger(0.5 * ipm->now.dual, 10 * ipm->now.gap / ipm->sizes.x_total);
    const double difference = harmless / vector_largest(ipm->n, ipm->step_products.Px);
    const double longest = smaller(lengths.primal, lengths.dual) + difference;
    return (struct step_lengths){smaller(longest, lengths.primal), smaller(longest, lengths.dual)};
}

struct step_lengths steer_lengths(const struct ipm *ipm)
{
    return reconcile(ipm, within(ipm, ipm->step.limits, 1 - margin_to_keep(ipm)));
}

/* Steps from an infeasible point stay short unless it is at least as large as the optimum (Kojima,
 * Megiddo and Mizuno, 1993), and it is the multipliers whose size the start cannot foresee. */
void steer_boost(struct ipm *ipm, struct step_lengths taken)
{
    enum { MOST_BOOSTS = 3 };
    const bool infeasible = ipm->now.primal > 1e-9 * ipm->sizes.primal;
    const bool short_step = larger(taken.primal, taken.dual) < SHORT_STEP;
    if (!short_step || !infeasible || ipm->boosts >= MOST_BOOSTS ||
        ipm->steps <= ipm->last_boost + 1)
        return;
    ipm->boosts++;
    ipm->last_boost = ipm->steps;
    vector_scale(ipm->cone.size, 10, ipm->at.z);
    cone_admit(&ipm->cone, ipm->at);
    ipm->products_merit = INFINITY;
}
