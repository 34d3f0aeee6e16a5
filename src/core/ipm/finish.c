/* The finish on a guessed active set. Held limits become equalities and the others are dropped,
 * which is K with a diagonal of zeros and infinities. Each solve starts from the iterate and is
 * damped by its weights, so where the solution is not unique it stays near that interior point
 * (Mehrotra and Ye, 1993). A guess is corrected as in the primal-dual active set method
 * (Hintermueller, Ito and Kunisch, 2002), for as long as the corrections die down. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_PASSES = 4, FEW_CHANGES = 3 };

/* Shares of the point's size: what rounding leaves, and what is too small to correct a guess for.
 */
static const double ROUNDING = 4e-16, NOISE = 1e-13;

static const double REGULARISATION = 1e-9, DAMPING_SHARE = 1e-2, MOST_DAMPING = 1e-5;

struct finish {
    double *held; /* by activity: -1 at the lower limit, 1 at the upper, 0 at neither */
    double *v, *y, *Px, *Cty;
    double *diagonal, *damped;
    double primal_size, dual_size;
    double error; /* that the last round left */
    bool undamped;
};

static enum error_code allocate(struct ipm *ipm)
{
    struct arena *arena = ipm->task->arena;
    const struct finish created = {
        .held = ARENA_NEW(arena, double, ipm->size),
        .v = ARENA_ZEROED(arena, double, ipm->size),
        .y = ARENA_ZEROED(arena, double, ipm->size),
        .Px = ARENA_NEW(arena, double, ipm->n),
        .Cty = ARENA_NEW(arena, double, ipm->n),
        .diagonal = ARENA_NEW(arena, double, ipm->size),
        .damped = ARENA_NEW(arena, double, ipm->size),
    };
    ipm->finish = ARENA_COPY(arena, struct finish, &created, 1);
    return arena_status(arena);
}

static void guess_from_iterate(const struct ipm *ipm)
{
    struct finish *f = ipm->finish;
    const struct sides sides = ipm->sides;
    vector_copy(ipm->size, ipm->is_equality, f->held);
    f->primal_size = ipm->started ? ipm->sizes.primal : 1;
    f->dual_size = ipm->started ? ipm->sizes.dual : 1;
    if (!ipm->started) {
        for (int a = 0; a < ipm->size; a++)
            f->held[a] += (1 - f->held[a]) * ipm->expected[a];
        return;
    }
    vector_copy(ipm->n, ipm->v, f->v);
    vector_copy(ipm->size, ipm->y, f->y);
    for (int k = 0; k < sides.count; k++)
        if (sides.held[k] * sides.sign[k] * ipm->y[sides.index[k]] > 0)
            f->held[sides.index[k]] = sides.sign[k];
}

VECTORISED static void impose_guess(const struct ipm *ipm)
{
    const struct finish f = *ipm->finish;
    const int n = ipm->n, size = ipm->size;
    const double *lower = ipm->problem.lower, *upper = ipm->problem.upper;
#pragma omp simd
    for (int j = 0; j < n; j++) {
        const double low = lower[j], high = upper[j], now = f.v[j];
        f.diagonal[j] = f.held[j] != 0 ? INFINITY : 0;
        f.v[j] = f.held[j] < 0 ? low : f.held[j] > 0 ? high : now;
    }
#pragma omp simd
    for (int a = n; a < size; a++) {
        f.diagonal[a] = f.held[a] != 0 ? 0 : INFINITY;
        f.y[a] *= fabs(f.held[a]);
    }
    vector_copy(size, f.diagonal, f.damped);
    for (int a = 0; a < size && ipm->steps > 0 && !f.undamped; a++)
        f.damped[a] += smaller(DAMPING_SHARE * ipm->diagonal[a], MOST_DAMPING);
}

/* Sets the products, the multipliers of held variables, and the residual of the guess's equations.
 * Returns the largest residual as a share of the sizes. */
VECTORISED static double find_residual(const struct ipm *ipm, double *rhs)
{
    const struct finish f = *ipm->finish;
    const struct kkt *kkt = &ipm->problem.kkt;
    const int n = ipm->n, size = ipm->size;
    const double *q = ipm->problem.q, *lower = ipm->problem.lower, *upper = ipm->problem.upper;
    double dual = 0, primal = 0, sum = 0;
    kkt->ops->multiply(kkt->self, f.v, f.y + n, (struct kkt_products){f.Px, f.v + n, f.Cty});
#pragma omp simd reduction(max : dual) reduction(+ : sum)
    for (int j = 0; j < n; j++) {
        const double pull = -(f.Px[j] + q[j] + f.Cty[j]);
        f.y[j] = fabs(f.held[j]) * pull;
        rhs[j] = pull - f.y[j];
        dual = larger(fabs(rhs[j]), dual);
        sum += pull + f.v[j];
    }
#pragma omp simd reduction(max : primal)
    for (int a = n; a < size; a++) {
        const double to_lower = lower[a] - f.v[a], to_upper = upper[a] - f.v[a];
        rhs[a] = f.held[a] < 0 ? to_lower : f.held[a] > 0 ? to_upper : 0;
        primal = larger(fabs(rhs[a]), primal);
    }
    return isfinite(sum) ? larger(dual / f.dual_size, primal / f.primal_size) : INFINITY;
}

/* Counts the limits that the point breaks and the multipliers of the wrong sign, both beyond a
 * share of their sizes, and writes the guess that would suit them to amended. */
VECTORISED static int review_guess(const struct ipm *ipm, double share, double *amended)
{
    const struct finish f = *ipm->finish;
    const double *lower = ipm->problem.lower, *upper = ipm->problem.upper;
    const double *is_equality = ipm->is_equality;
    const double slack = share * f.primal_size, pull = share * f.dual_size;
    const int size = ipm->size;
    double changes = 0;
#pragma omp simd reduction(+ : changes)
    for (int a = 0; a < size; a++) {
        const double held = f.held[a];
        const double broken =
            (f.v[a] > upper[a] + slack ? 1.0 : 0.0) - (f.v[a] < lower[a] - slack ? 1.0 : 0.0);
        const double kept = (1 - is_equality[a]) * held * f.y[a] < -pull ? 0 : held;
        amended[a] = held != 0 ? kept : broken;
        changes += fabs(amended[a] - held);
    }
    return (int)changes;
}

/* Without an iterate, the point itself has to say how large things are. */
static void size_from_point(const struct ipm *ipm)
{
    struct finish *f = ipm->finish;
    const int n = ipm->n;
    f->primal_size = vector_largest(ipm->size, f->v) + IPM_SMALL;
    f->dual_size = vector_largest(n, f->Px) + vector_largest(n, ipm->problem.q) + IPM_SMALL;
}

/* Solves the guess's equations as far as rounding allows, or only until the guess is plainly wrong.
 * Returns the error left, as a share of the sizes. */
static double solve_guess(struct ipm *ipm, const struct kkt_weights *weights)
{
    const struct finish *f = ipm->finish;
    const struct kkt *kkt = &ipm->problem.kkt;
    double *rhs = ipm->trial.rhs, *u = ipm->trial.u;
    double error = find_residual(ipm, rhs), before = INFINITY;
    for (int pass = 0; pass < MOST_PASSES && error > ROUNDING && error < INFINITY; pass++) {
        const bool slow = pass > 0 && error > 1e-4 * before && error > 1e2 * ROUNDING;
        before = error;
        vector_copy(ipm->size, rhs, u);
        kkt->ops->solve(kkt->self, u);
        if (slow)
            kkt_refine(ipm->refiner, weights, rhs,
                       (struct kkt_tolerance){ROUNDING * f->dual_size, ROUNDING * f->primal_size},
                       u, ipm->step_products);
        vector_add(ipm->n, 1, u, f->v);
        vector_add(ipm->size - ipm->n, 1, u + ipm->n, f->y + ipm->n);
        error = find_residual(ipm, rhs);
        if (!ipm->started)
            size_from_point(ipm);
        const bool stuck = pass > 0 && error > 0.1 * before && (slow || error <= 1e2 * ROUNDING);
        if (stuck || error < 4 * ROUNDING ||
            review_guess(ipm, clamp(1e2 * error, 1e-7, 1e-2), ipm->work) > 0)
            break;
    }
    return error;
}

static double onto_near_limit(const struct ipm *ipm, int j, double near)
{
    const double lower = ipm->problem.lower[j], upper = ipm->problem.upper[j];
    const double now = ipm->finish->v[j];
    return now == upper ? upper : now <= lower + near ? lower : now >= upper - near ? upper : now;
}

/* Rounding leaves specks where the answer is a limit or zero. */
static void tidy(const struct ipm *ipm)
{
    const struct finish *f = ipm->finish;
    const int n = ipm->n, rows = ipm->size - n;
    const double speck = NOISE * larger(f->primal_size, 0.1);
    if (vector_largest(n, f->v) < speck)
        vector_fill(n, 0, f->v);
    if (vector_largest(rows, f->y + n) < NOISE * larger(f->dual_size, 0.1))
        vector_fill(rows, 0, f->y + n);
    for (int j = 0; j < n; j++)
        f->v[j] = f->held[j] < 0   ? ipm->problem.lower[j]
                  : f->held[j] > 0 ? ipm->problem.upper[j]
                                   : onto_near_limit(ipm, j, ROUNDING * f->primal_size);
    for (int a = 0; a < ipm->size; a++)
        if (f->held[a] * f->y[a] < 0 && ipm->is_equality[a] == 0)
            f->y[a] = 0;
}

/* One round: factors and solves for the guess, and leaves its correction in ipm->work. */
static enum error_code try_guess(struct ipm *ipm, int *changes, double *error)
{
    const struct finish *f = ipm->finish;
    struct kkt_weights weights = {f->damped, &ipm->cone, REGULARISATION, REGULARISATION};
    if (ipm->started) {
        weights.rho = smaller(weights.rho, 1e3 * ipm->weights.rho);
        weights.delta = smaller(weights.delta, 1e3 * ipm->weights.delta);
    }
    weights.rho = f->undamped ? ROUNDING : weights.rho;
    impose_guess(ipm);
    TRY(ipm_factor_weights(ipm, &weights));
    ipm->now.iteration += ipm->size > 0;
    weights.diagonal = f->diagonal;
    *error = solve_guess(ipm, &weights);
    *changes = review_guess(ipm, NOISE, ipm->work);
    if (ipm->watcher && !ipm->started && *error < INFINITY)
        ipm->watcher(ipm->watcher_context, (struct ipm_point){f->v, f->y, NULL},
                     ipm->now.iteration);
    return ERR_NONE;
}

void ipm_expect(struct ipm *ipm, int activity, int side)
{
    ipm->expected[activity] = (signed char)side;
}

void ipm_watch_opening(struct ipm *ipm, ipm_watcher *watcher, void *context)
{
    ipm->watcher = watcher;
    ipm->watcher_context = context;
}

static enum error_code correct_guess(struct ipm *ipm, int rounds, bool *settled)
{
    struct finish *f = ipm->finish;
    *settled = false;
    rounds = smaller_int(rounds, ipm->max_iterations - ipm->now.iteration);
    double earlier = INFINITY, error = 0;
    for (int round = 0, changes = 0, setbacks = 0; round < rounds; round++) {
        TRY(round > 0 ? task_poll(ipm->task) : ERR_NONE);
        TRY(try_guess(ipm, &changes, &error));
        *settled = changes == 0 && error < 1e-9;
        /* The first correction of a guess made without an iterate often uncovers more. */
        const bool dying_down = changes < 0.9 * earlier || (round == 1 && !ipm->started);
        setbacks += !dying_down;
        if (changes == 0 || round + 1 == rounds || error == INFINITY ||
            (!dying_down && (changes > FEW_CHANGES || setbacks > 2)))
            break;
        earlier = changes;
        vector_copy(ipm->size, ipm->work, f->held);
    }
    f->error = error;
    tidy(ipm);
    return ERR_NONE;
}

enum error_code ipm_finish(struct ipm *ipm, int rounds, struct ipm_point *point, bool *settled)
{
    if (!ipm->finish)
        TRY(allocate(ipm));
    *point = (struct ipm_point){ipm->finish->v, ipm->finish->y, NULL};
    guess_from_iterate(ipm);
    return correct_guess(ipm, rounds, settled);
}

enum error_code ipm_finish_undamped(struct ipm *ipm, int rounds, bool *improved)
{
    struct finish *f = ipm->finish;
    const double before = f->error;
    *improved = false;
    if (before < ROUNDING * (4 + sqrt(ipm->size)))
        return ERR_NONE;
    f->undamped = true;
    const enum error_code code = correct_guess(ipm, rounds, improved);
    f->undamped = false;
    *improved &= code == ERR_NONE && f->error < 0.5 * before;
    return code == ERR_DEADLINE || code == ERR_PIVOT ? ERR_NONE : code;
}

bool ipm_snap(struct ipm *ipm)
{
    const struct finish *f = ipm->finish;
    bool moved = false;
    for (int j = 0; j < ipm->n; j++) {
        const double before = f->v[j];
        f->v[j] = onto_near_limit(ipm, j, NOISE * f->primal_size);
        moved |= f->v[j] != before;
    }
    return moved;
}
