/* The starting point: the minimiser of the objective plus a unit spring that pulls each limited
 * activity towards its allowed value nearest zero, with slacks and multipliers that put every side
 * on the central path. A limit far away thus gets a tiny multiplier and disturbs nothing. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

static const double FIRST_REGULARISATION = 1e-8;
static const double LEAST_REGULARISATION = 1e-15;

/* Semidefinite blocks start well inside, which spares them many short steps. Their share of the
 * system is damped by itself, and a larger rho would hold back variables that have far to go. */
static const double LEAST_MU = 1e-2, SEMIDEFINITE_MU = 100, SEMIDEFINITE_RHO = 1e-14;

static void attach_springs(struct ipm *ipm, double *rhs)
{
    const struct ipm_problem *problem = &ipm->problem;
    for (int a = 0; a < ipm->linear; a++) {
        const double rest = clamp(0, problem->lower[a], problem->upper[a]);
        const bool limited = !isinf(problem->lower[a]) || !isinf(problem->upper[a]);
        ipm->diagonal[a] = limited && !ipm->is_equality[a];
        rhs[a] = a < ipm->n ? rest - problem->q[a] : rest;
    }
    vector_copy(ipm->size - ipm->linear, problem->offset, rhs + ipm->linear);
    cone_set_identity(&ipm->cone, ipm->at.s);
    cone_set_identity(&ipm->cone, ipm->at.z);
    cone_admit(&ipm->cone, ipm->at);
    cone_scale(&ipm->cone, ipm->at);
}

/* Splits each side's room r into s - z = r with s z = mu, for a mu that reflects the violations. */
static double centre_sides(struct ipm *ipm)
{
    const struct sides sides = ipm->sides;
    double *room = ipm->slack_residual, worst = 0, total = 0;
    for (int k = 0; k < sides.count; k++) {
        const int a = sides.index[k];
        room[k] = sides.limit[k] - sides.sign[k] * ipm->v[a];
        const double rest = clamp(0, ipm->problem.lower[a], ipm->problem.upper[a]);
        worst = larger(worst, -room[k]);
        total += fabs(ipm->v[a] - rest);
    }
    const double mean = total / larger(sides.count, 1);
    const double mu = larger(worst * mean, ipm->cone.weighed ? SEMIDEFINITE_MU : LEAST_MU);
    for (int k = 0; k < sides.count; k++) {
        const double greater = (fabs(room[k]) + sqrt(room[k] * room[k] + 4 * mu)) / 2;
        ipm->at.s[k] = room[k] > 0 ? greater : mu / greater;
        ipm->at.z[k] = room[k] > 0 ? mu / greater : greater;
    }
    return mu;
}

static enum error_code enter_blocks(struct ipm *ipm, double mu)
{
    double *s = ipm->at.s + ipm->sides.count, *z = ipm->at.z + ipm->sides.count;
    for (int i = 0; i < ipm->size - ipm->linear; i++) {
        z[i] = ipm->y[ipm->linear + i];
        s[i] = -z[i];
    }
    cone_enter_blocks(&ipm->cone, larger(sqrt(mu), 1), ipm->at.s);
    cone_enter_blocks(&ipm->cone, larger(sqrt(mu), 1), ipm->at.z);
    return cone_admit(&ipm->cone, ipm->at) ? ERR_NONE : ERR_PIVOT;
}

enum error_code ipm_start(struct ipm *ipm)
{
    const struct kkt *kkt = &ipm->problem.kkt;
    const int n = ipm->n;
    attach_springs(ipm, ipm->y);
    ipm->weights =
        (struct kkt_weights){ipm->diagonal, &ipm->cone, FIRST_REGULARISATION, FIRST_REGULARISATION};
    ipm->least_regularisation = LEAST_REGULARISATION;
    TRY(ipm_factor_weights(ipm, &ipm->weights));
    kkt->ops->solve(kkt->self, ipm->y);
    vector_copy(n, ipm->y, ipm->v);
    kkt->ops->multiply(kkt->self, ipm->v, ipm->y + n,
                       (struct kkt_products){ipm->Px, ipm->v + n, ipm->Cty});
    TRY(enter_blocks(ipm, centre_sides(ipm)));
    if (ipm->cone.weighed)
        ipm->weights.rho = SEMIDEFINITE_RHO;
    ipm->products_merit = INFINITY;
    ipm->now.undecided = ipm->sides.count;
    ipm->started = true;
    return ERR_NONE;
}
