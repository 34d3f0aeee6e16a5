#include "core/base/simd.h"
#include "core/ipm/ipm.h"
#include "core/linalg/vector.h"
#include "core/svm/polish.h"
#include "core/svm/solver.h"
#include "core/svm/system.h"

#include <math.h>

/* Merits below which a steady guess of the active set is worth trying, and any iterate checking. */
static const double FINISH_FROM = 1e-3, CHECK_FROM = 1e-7;
enum { FINISH_ROUNDS = 4, TYPICAL_ITERATIONS = 25, MOST_ITERATIONS = 500 };

/* A variable this close to a limit, relatively, is there but for rounding. */
static const double AT_LIMIT = 1e-13;

/* Past this bound times K_ii, rounding the variables moves the margins by about 1e-3. */
static const double LARGEST_RESOLVED = 1e12;

/* The loop's variables are x = beta / unit. */
struct interior {
    const struct dual *dual;
    struct verifier *verifier;
    const struct task *task;
    double shrinkage; /* of all bounds */
    double *unit, *root, *beta;
    double objective_unit, largest_reach;
    double *q, *lower, *upper, *E;
};

double interior_point_work(const struct dual *dual, const struct memory_budget *budget)
{
    const struct system_size size = system_size_of(dual);
    const bool fits = size.bytes < 0.5 * (double)budget_available(budget);
    return fits && kernel_is_convex(&dual->samples->kernel)
               ? TYPICAL_ITERATIONS * size.nanoseconds_per_iteration
               : INFINITY;
}

/* Measures the variables in units of their bounds, so that the loop starts in the middle of their
 * range: from near zero it creeps when C is large. Rows with an outsize K_ii get a smaller unit. */
static void scale(struct interior *interior)
{
    const struct dual *dual = interior->dual;
    const int n = dual->size;
    double *diagonal = interior->beta, bound = 0, cost = 0;
    for (int t = 0; t < n; t++) {
        diagonal[t] = fabs(samples_diagonal(dual->samples, dual->rows[dual_point(dual, t)]));
        bound += (dual->upper[t] - dual->lower[t]) / n;
        cost += fabs(dual->cost[t]) / n;
        interior->largest_reach =
            larger(diagonal[t] * (dual->upper[t] - dual->lower[t]), interior->largest_reach);
    }
    const double mean = vector_total(n, diagonal) / n;
    const double gradient = cost > 0 ? cost : mean > 0 ? mean * bound : 1;
    const double common = smaller(bound, LARGEST_RESOLVED * gradient / mean),
                 outsize = larger(mean, gradient / bound);
    interior->objective_unit = common * gradient;
    interior->largest_reach /= gradient;
    for (int t = 0; t < n; t++) {
        const double relative = sqrt(outsize / larger(outsize, diagonal[t]));
        interior->unit[t] = common * relative;
        interior->root[t] = sqrt(common / gradient) * relative;
        interior->q[t] = dual->cost[t] * relative / gradient;
        interior->E[(size_t)dual_group(dual, t) * n + t] = relative;
    }
    for (int group = 0; group < dual->groups; group++)
        interior->lower[n + group] = interior->upper[n + group] = dual->totals[group] / common;
}

/* Offers a point. If by_multipliers, a variable goes to its limit when it is nearer to it than its
 * multiplier is to zero, for at an optimum one of the two vanishes. */
static enum error_code offer(struct interior *interior, struct ipm_point point, bool by_multipliers)
{
    const struct dual *dual = interior->dual;
    const double rounding = AT_LIMIT * vector_largest(dual->size, point.x);
    for (int t = 0; t < dual->size; t++) {
        const double y = by_multipliers ? point.y[t] : 0;
        if (!(point.x[t] - interior->lower[t] > larger(rounding, -y)))
            interior->beta[t] = interior->shrinkage * dual->lower[t];
        else if (interior->upper[t] - point.x[t] <= larger(rounding, y))
            interior->beta[t] = interior->shrinkage * dual->upper[t];
        else
            interior->beta[t] = interior->unit[t] * point.x[t];
    }
    return verifier_offer(interior->verifier, interior->beta);
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct interior *interior = context;
    task_report(interior->task,
                (struct progress){now->iteration, interior->objective_unit * now->objective,
                                  interior->objective_unit * now->gap});
    if (now->merit <= CHECK_FROM || (now->merit <= FINISH_FROM && now->undecided == 0)) {
        struct ipm_point finished;
        bool settled = false;
        TRY(ipm_finish(ipm, FINISH_ROUNDS, &finished, &settled));
        if (settled || now->merit <= CHECK_FROM)
            TRY(offer(interior, finished, false));
    }
    if (!verifier_passed(interior->verifier) && now->merit <= CHECK_FROM)
        TRY(offer(interior, ipm_current(ipm), true));
    *done = verifier_passed(interior->verifier);
    return ERR_NONE;
}

static enum error_code run(struct interior *interior, const struct kkt *kkt, struct effort *effort,
                           enum ipm_stop *stop)
{
    const struct dual *dual = interior->dual;
    for (int t = 0; t < dual->size; t++) {
        interior->lower[t] = interior->shrinkage * dual->lower[t] / interior->unit[t];
        interior->upper[t] = interior->shrinkage * dual->upper[t] / interior->unit[t];
    }
    const struct ipm_problem problem = {
        .kkt = *kkt, .q = interior->q, .lower = interior->lower, .upper = interior->upper};
    const int most =
        (int)smaller(MOST_ITERATIONS, (double)(effort->max_iterations - effort->iterations));
    struct ipm *ipm = NULL;
    TRY(ipm_create(&problem, interior->task, &ipm));
    TRY(ipm_run_to_the_end(ipm, most, judge, interior, stop));
    effort->iterations += ipm_iterations(ipm);
    for (int by_multipliers = 1; by_multipliers >= 0 && ipm_iterations(ipm) > 0; by_multipliers--)
        if (!verifier_passed(interior->verifier))
            TRY(offer(interior, ipm_best(ipm), by_multipliers));
    return ERR_NONE;
}

static enum error_code solve(struct interior *interior, struct effort *effort)
{
    const struct dual *dual = interior->dual;
    const struct matrix E = {dual->groups, dual->size, .values = interior->E};
    struct kkt kkt;
    enum ipm_stop stop = IPM_JUDGED;
    scale(interior);
    TRY(system_create(dual, interior->root, &E, interior->task, &kkt));
    TRY(run(interior, &kkt, effort, &stop));
    if (ipm_unverified_status(stop) == STATUS_INACCURATE)
        TRY(polish(interior->verifier, interior->task));
    /* Where float64 cannot hold the optimum, that of a smaller C is feasible and often better. */
    interior->shrinkage = LARGEST_RESOLVED / interior->largest_reach;
    if (verifier_passed(interior->verifier) || ipm_unverified_status(stop) != STATUS_INACCURATE ||
        interior->shrinkage >= 1 || dual->totals[0] != 0)
        return ERR_NONE;
    return run(interior, &kkt, effort, &stop);
}

enum error_code solve_by_interior_point(struct verifier *verifier, const struct task *task,
                                        struct effort *effort)
{
    struct arena *arena = task->arena;
    const size_t n = verifier->dual->size;
    struct interior interior = {
        .dual = verifier->dual,
        .verifier = verifier,
        .task = task,
        .shrinkage = 1,
        .unit = ARENA_NEW(arena, double, n),
        .root = ARENA_NEW(arena, double, n),
        .beta = ARENA_NEW(arena, double, n),
        .q = ARENA_NEW(arena, double, n),
        .lower = ARENA_NEW(arena, double, n + 2),
        .upper = ARENA_NEW(arena, double, n + 2),
        .E = ARENA_ZEROED(arena, double, n * verifier->dual->groups),
    };
    TRY(arena_status(arena));
    const enum error_code code = solve(&interior, effort);
    return code == ERR_DEADLINE ? ERR_NONE : code;
}
