/* The Newton system. With r a side's residual and w = z / s, eliminating
 *
 *     ds = -r - sign dv,     dz = w (sign dv + r - shift)
 *
 * leaves K u = rhs, where D = sum w on a variable and H = 1 / sum w on a row.
 *
 * The regularisation in K acts as a proximal term about the current iterate (Friedlander and
 * Orban, 2012): it makes a step miss by rho dx and delta dy, but moves no solution. It shrinks
 * when those misses start to matter, and grows when rounding spoils the factor. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

static const double MOST_REGULARISATION = 1e-2;

static bool raise_regularisation(struct kkt_weights *weights)
{
    if (smaller(weights->rho, weights->delta) >= MOST_REGULARISATION)
        return false;
    weights->rho = smaller(100 * weights->rho, MOST_REGULARISATION);
    weights->delta = smaller(100 * weights->delta, MOST_REGULARISATION);
    return true;
}

enum error_code ipm_factor_weights(struct ipm *ipm, struct kkt_weights *weights)
{
    const struct kkt *kkt = &ipm->problem.kkt;
    enum error_code code = ERR_NONE;
    do
        code = kkt->ops->factor(kkt->self, weights);
    while (code == ERR_PIVOT && raise_regularisation(weights));
    return code;
}

VECTORISED static void set_diagonal(struct ipm *ipm)
{
    const struct sides sides = ipm->sides;
    const int n = ipm->n, linear = ipm->linear;
    const double *restrict weight = ipm->cone.weight, *restrict is_equality = ipm->is_equality;
    double *restrict diagonal = ipm->diagonal, *restrict gain = ipm->side_gain;
    vector_fill(linear, 0, diagonal);
    for (int k = 0; k < sides.count; k++)
        diagonal[sides.index[k]] += weight[k];
#pragma omp simd
    for (int a = n; a < linear; a++)
        diagonal[a] = (1 - is_equality[a]) / (diagonal[a] + is_equality[a]);
    for (int k = 0; k < sides.count; k++)
        gain[k] = sides.sign[k] * weight[k] * (sides.index[k] < n ? 1 : diagonal[sides.index[k]]);
}

/* A weighed residual that is only rounding is left out, which spares a dense product. */
static void set_block_residual(const struct ipm *ipm)
{
    const struct cone *cone = &ipm->cone;
    const int blocks = cone->size - cone->orthant, weighed = cone->weighed;
    const double *s = ipm->at.s + cone->size - weighed;
    double *residual = ipm->block_residual + blocks - weighed;
    vector_copy(blocks, ipm->slack_residual + cone->orthant, ipm->block_residual);
    if (vector_largest(weighed, residual) <= 1e-15 * vector_largest(weighed, s))
        vector_fill(weighed, 0, residual);
    cone_weigh(cone, residual);
}

enum error_code newton_factor(struct ipm *ipm)
{
    if (!cone_scale(&ipm->cone, ipm->at))
        return ERR_PIVOT;
    set_diagonal(ipm);
    set_block_residual(ipm);
    return ipm_factor_weights(ipm, &ipm->weights);
}

VECTORISED static void set_rhs(const struct ipm *ipm, const struct direction *direction)
{
    const struct sides sides = ipm->sides;
    const double *restrict r = ipm->slack_residual, *restrict shift = direction->shift;
    const double *restrict gain = ipm->side_gain;
    double *restrict rhs = direction->rhs;
    vector_copy(ipm->linear, ipm->residual, rhs);
    for (int k = 0; k < sides.count; k++)
        rhs[sides.index[k]] -= gain[k] * (r[k] - shift[k]);
    for (int k = sides.count, a = ipm->linear; a < ipm->size; k++, a++)
        rhs[a] = shift[k] - ipm->block_residual[a - ipm->linear];
}

/* Outside the semidefinite blocks, dv = rhs + H dy stands for C dx, so that dz agrees with dy and
 * any error of the solve lands in the primal residual. They need the true C dx in step_products. */
VECTORISED static void expand(const struct ipm *ipm, struct direction *direction)
{
    const struct sides sides = ipm->sides;
    const int n = ipm->n, linear = ipm->linear;
    const double *r = ipm->slack_residual, *shift = direction->shift, *weight = ipm->cone.weight;
    const double *u = direction->u, *rhs = direction->rhs, *diagonal = ipm->diagonal;
    double *dv = ipm->work, *ds = direction->pair.s, *dz = direction->pair.z;
    vector_copy(n, u, dv);
#pragma omp simd
    for (int a = n; a < linear; a++)
        dv[a] = rhs[a] + diagonal[a] * u[a];
#pragma omp simd
    for (int k = 0; k < sides.count; k++) {
        ds[k] = -r[k] - sides.sign[k] * dv[sides.index[k]];
        dz[k] = -weight[k] * (ds[k] + shift[k]);
    }
    const int semidefinite = sides.count + ipm->cone.second_order.size;
    vector_copy(ipm->size - linear, u + linear, dz + sides.count);
    second_order_mul_H(&ipm->cone.second_order, u + linear, ds + sides.count);
    for (int k = sides.count; k < semidefinite; k++)
        ds[k] = -shift[k] - ds[k];
    for (int k = semidefinite; k < ipm->cone.size; k++)
        ds[k] = -r[k] - ipm->step_products.Cx[linear - n + k - sides.count];
    direction->limits = cone_step_limits(&ipm->cone, ipm->at, direction->pair);
}

/* An error is harmless while it is small beside the residual that the step removes, or beside the
 * residual that would be worth the gap. */
static struct kkt_tolerance tolerance_now(const struct ipm *ipm)
{
    const struct ipm_measures *now = &ipm->now;
    const struct magnitudes *sizes = &ipm->sizes;
    const double share = 0.1, rounding = 1e-15;
    const double dual = smaller(now->gap / sizes->x_total, now->merit * sizes->dual) * 10;
    const double primal = smaller(now->gap / sizes->y_total, now->merit * sizes->primal) * 10;
    return (struct kkt_tolerance){share * larger(now->dual, dual) + rounding * sizes->dual,
                                  share * larger(now->primal, primal) + rounding * sizes->primal};
}

static struct kkt_refinement refine(struct ipm *ipm, const struct direction *direction)
{
    return kkt_refine(ipm->refiner, &ipm->weights, direction->rhs, tolerance_now(ipm), direction->u,
                      ipm->step_products);
}

void newton_solve(struct ipm *ipm, struct direction *direction)
{
    const struct kkt *kkt = &ipm->problem.kkt;
    set_rhs(ipm, direction);
    vector_copy(ipm->size, direction->rhs, direction->u);
    kkt->ops->solve(kkt->self, direction->u);
    if (ipm->careful || ipm->cone.semidefinite_count > 0)
        refine(ipm, direction);
    expand(ipm, direction);
}

/* The regularisation whose miss along a step of this size would be well within the tolerance. */
static double fitted(const struct ipm *ipm, double current, double step, double tolerance)
{
    const double wanted = 0.1 * tolerance / step;
    return larger(clamp(wanted, current * 0.01, current), ipm->least_regularisation);
}

/* Checks and refines the direction that is to be taken, leaves its products in step_products, and
 * adapts the regularisation. False if the factorisation should be repeated first. */
bool newton_confirm(struct ipm *ipm, struct direction *direction)
{
    const struct kkt *kkt = &ipm->problem.kkt;
    const struct kkt_tolerance tolerance = tolerance_now(ipm);
    struct kkt_weights *weights = &ipm->weights;
    const struct kkt_refinement done = refine(ipm, direction);
    if (done.steps > 0)
        expand(ipm, direction);
    const double dx = vector_largest(ipm->n, direction->u);
    const double dy =
        vector_largest(ipm->linear + ipm->cone.second_order.size - ipm->n, direction->u + ipm->n);
    const double miss =
        larger(weights->rho * dx / tolerance.dual, weights->delta * dy / tolerance.primal);
    ipm->careful = done.steps > 1;
    if ((done.error > 1 || done.steps > 3) && kkt->ops->sharpen && kkt->ops->sharpen(kkt->self))
        return done.error <= 10;
    if (done.error > 10 && !(done.error < 10 * miss)) {
        const bool raised = raise_regularisation(weights);
        ipm->least_regularisation = smaller(10 * ipm->least_regularisation, 1e-10);
        return !raised || done.error < 1e3;
    }
    /* rho weighs x against y and delta the reverse, so both follow the ratio of their sizes. */
    const double ratio = ipm->sizes.y_total / ipm->sizes.x_total;
    weights->rho = smaller(weights->rho, 1e-8 * ratio);
    weights->delta = smaller(weights->delta, 1e-6 / ratio);
    weights->rho = fitted(ipm, weights->rho, dx, tolerance.dual);
    weights->delta = fitted(ipm, weights->delta, dy, tolerance.primal);
    return true;
}
