/* The finish on a guessed active set. Held limits become equalities and the others are dropped,
 * which is K with a diagonal of zeros and infinities. The solve starts from the iterate, so where
 * the solution is not unique it stays near that interior point. A guess is corrected as in the
 * primal-dual active set method (Hintermueller, Ito and Kunisch, 2002). */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_RESTARTS = 3 };

/* A violation or a wrong sign below this share of the iterate's size is rounding. */
static const double NOISE = 1e-13;

struct finish {
    signed char *held; /* by activity: -1 at the lower limit, 1 at the upper, 0 at neither */
    double *v, *y, *Px, *Cty;
    double *diagonal, *damped;
};

static enum error_code allocate(struct ipm *ipm)
{
    struct arena *arena = ipm->task->arena;
    const struct finish created = {
        ARENA_NEW(arena, signed char, ipm->size), ARENA_NEW(arena, double, ipm->size),
        ARENA_NEW(arena, double, ipm->size),      ARENA_NEW(arena, double, ipm->n),
        ARENA_NEW(arena, double, ipm->n),         ARENA_NEW(arena, double, ipm->size),
        ARENA_NEW(arena, double, ipm->size),
    };
    ipm->finish = ARENA_COPY(arena, struct finish, &created, 1);
    return arena_status(arena);
}

static void guess_from_iterate(const struct ipm *ipm)
{
    const struct finish *f = ipm->finish;
    const struct sides sides = ipm->sides;
    vector_copy(ipm->n, ipm->v, f->v);
    vector_copy(ipm->size, ipm->y, f->y);
    for (int a = 0; a < ipm->size; a++)
        f->held[a] = (signed char)ipm->is_equality[a];
    for (int k = 0; k < sides.count; k++)
        if (sides.held[k] && sides.sign[k] * ipm->y[sides.index[k]] > 0)
            f->held[sides.index[k]] = (signed char)sides.sign[k];
}

static double held_limit(const struct ipm *ipm, int a)
{
    return ipm->finish->held[a] < 0 ? ipm->problem.lower[a] : ipm->problem.upper[a];
}

static void impose_guess(const struct ipm *ipm)
{
    const struct finish *f = ipm->finish;
    for (int j = 0; j < ipm->n; j++) {
        f->diagonal[j] = f->held[j] ? INFINITY : 0;
        f->v[j] = f->held[j] ? held_limit(ipm, j) : f->v[j];
    }
    for (int a = ipm->n; a < ipm->size; a++) {
        f->diagonal[a] = f->held[a] ? 0 : INFINITY;
        f->y[a] = f->held[a] ? f->y[a] : 0;
    }
    for (int a = 0; a < ipm->size; a++)
        f->damped[a] =
            f->diagonal[a] + (ipm->now.iteration ? smaller(1e-2 * ipm->diagonal[a], 1e-5) : 0);
}

/* Sets the products, the multipliers of held variables, and the residual of the guess's equations.
 * Returns the largest residual in units of the tolerance. */
static double find_residual(const struct ipm *ipm, struct kkt_tolerance tolerance, double *rhs)
{
    const struct finish *f = ipm->finish;
    const struct kkt *kkt = &ipm->problem.kkt;
    const int n = ipm->n;
    kkt->ops->multiply(kkt->self, f->v, f->y + n, (struct kkt_products){f->Px, f->v + n, f->Cty});
    for (int j = 0; j < n; j++) {
        const double pull = -(f->Px[j] + ipm->problem.q[j] + f->Cty[j]);
        f->y[j] = f->held[j] ? pull : 0;
        rhs[j] = f->held[j] ? 0 : pull;
    }
    for (int a = n; a < ipm->size; a++)
        rhs[a] = f->held[a] ? held_limit(ipm, a) - f->v[a] : 0;
    if (!isfinite(vector_total(ipm->size, rhs)))
        return INFINITY;
    return larger(vector_largest(n, rhs) / tolerance.dual,
                  vector_largest(ipm->size - n, rhs + n) / tolerance.primal);
}

/* Counts the limits that the point breaks and the multipliers of the wrong sign, both beyond a
 * share of their sizes. With amend, it changes the guess to suit. */
static int review_guess(const struct ipm *ipm, double share, bool amend)
{
    const struct finish *f = ipm->finish;
    const double slack = share * ipm->sizes.primal, pull = share * ipm->sizes.dual;
    int changes = 0;
    for (int a = 0; a < ipm->size; a++) {
        const int broken =
            (f->v[a] > ipm->problem.upper[a] + slack) - (f->v[a] < ipm->problem.lower[a] - slack);
        const bool released = f->held[a] * f->y[a] < -pull && !ipm->is_equality[a];
        const int wanted = f->held[a] ? f->held[a] * !released : broken;
        changes += wanted != f->held[a];
        if (amend)
            f->held[a] = (signed char)wanted;
    }
    return changes;
}

/* Solves the guess's equations as far as rounding allows, or only until the guess is plainly wrong.
 * Returns the error left, as a share of the iterate's size. */
static double solve_guess(struct ipm *ipm, const struct kkt_weights *weights)
{
    const struct finish *f = ipm->finish;
    const struct kkt *kkt = &ipm->problem.kkt;
    const double rounding = 4e-16;
    const struct kkt_tolerance tolerance = {rounding * ipm->sizes.dual,
                                            rounding * ipm->sizes.primal};
    double *rhs = ipm->trial.rhs, *u = ipm->trial.u;
    double error = find_residual(ipm, tolerance, rhs);
    for (int pass = 0; pass <= MOST_RESTARTS && error > 1 && error < INFINITY; pass++) {
        const double before = error;
        vector_copy(ipm->size, rhs, u);
        kkt->ops->solve(kkt->self, u);
        int steps = 0;
        if (pass > 0)
            steps = kkt_refine(ipm->refiner, weights, rhs, tolerance, u, ipm->step_products).steps;
        vector_add(ipm->n, 1, u, f->v);
        vector_add(ipm->size - ipm->n, 1, u + ipm->n, f->y + ipm->n);
        error = find_residual(ipm, tolerance, rhs);
        if ((pass > 0 && error > 0.1 * before) ||
            review_guess(ipm, larger(1e-7, 1e2 * rounding * error), false) > 0)
            break;
    }
    return rounding * error;
}

/* Rounding leaves specks where the answer is a limit or zero. */
static void tidy(const struct ipm *ipm)
{
    const struct finish *f = ipm->finish;
    const struct ipm_problem *problem = &ipm->problem;
    if (vector_largest(ipm->n, f->v) < NOISE * larger(ipm->sizes.primal, 0.1))
        vector_fill(ipm->n, 0, f->v);
    if (vector_largest(ipm->size - ipm->n, f->y + ipm->n) < NOISE * larger(ipm->sizes.dual, 0.1))
        vector_fill(ipm->size - ipm->n, 0, f->y + ipm->n);
    for (int j = 0; j < ipm->n; j++)
        f->v[j] = clamp(f->v[j], problem->lower[j], problem->upper[j]);
    for (int a = 0; a < ipm->size; a++)
        if (f->held[a] * f->y[a] < 0 && !ipm->is_equality[a])
            f->y[a] = 0;
}

enum error_code ipm_finish(struct ipm *ipm, int rounds, struct ipm_point *point, bool *settled)
{
    if (!ipm->finish)
        TRY(allocate(ipm));
    const struct finish *f = ipm->finish;
    struct kkt_weights weights = {f->diagonal, &ipm->cone, 1e-9, 1e-9};
    weights.delta = smaller(weights.delta, ipm->weights.delta * 1e3);
    weights.rho = smaller(weights.rho, ipm->weights.rho * 1e3);
    guess_from_iterate(ipm);
    *settled = false;
    for (int round = 1, earlier = ipm->size + 1;; round++) {
        impose_guess(ipm);
        weights.diagonal = f->damped;
        TRY(ipm_factor_weights(ipm, &weights));
        weights.diagonal = f->diagonal;
        const double error = solve_guess(ipm, &weights);
        const int changes = review_guess(ipm, NOISE, false);
        *settled = changes == 0 && error < 1e-9;
        if (changes == 0 || round >= rounds || changes > 1 * earlier || error > 1e300)
            break;
        earlier = changes;
        review_guess(ipm, NOISE, true);
    }
    tidy(ipm);
    *point = (struct ipm_point){f->v, f->y};
    return ERR_NONE;
}
