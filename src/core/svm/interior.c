#include "core/svm/interior.h"

#include "core/base/simd.h"
#include "core/ipm/ipm.h"
#include "core/kkt/dense.h"
#include "core/linalg/vector.h"
#include "core/svm/kernel.h"
#include "core/svm/model.h"

#include <float.h>
#include <math.h>

/* Merits below which the active set is worth guessing, and the iterate itself worth checking. */
static const double FINISH_FROM = 1e-3;
static const double CHECK_FROM = 1e-7;
enum { FINISH_ROUNDS = 4 };

/* A variable this close to a limit, relatively, is there but for rounding. */
static const double AT_LIMIT = 1e-13;

/* Past this C * K_ii, rounding the multipliers moves the margins by about 1e-3. */
static const double LARGEST_RESOLVED = 1e12;

/* The loop's variables are x_i = alpha_i / unit_i. */
struct interior {
    const struct svm_problem *problem;
    struct verifier *verifier;
    double C;
    double *Q;
    double *diagonal; /* of Q before scaling */
    double *unit, *alpha;
    double objective_unit;
    double *q, *lower, *upper, *balance;
    const struct task *task;
};

static void store_rows(void *context, int first, int count, const double *values)
{
    const struct interior *interior = context;
    const struct svm_problem *problem = interior->problem;
    const int n = problem->X.rows;
    for (int i = first; i < first + count; i++, values += n) {
        for (int j = 0; j < n; j++)
            interior->Q[(size_t)i * n + j] =
                problem->labels[i] == problem->labels[j] ? values[j] : -values[j];
        interior->diagonal[i] = values[i];
    }
}

static enum error_code build_Q(struct interior *interior)
{
    const struct svm_problem *problem = interior->problem;
    const struct task *task = interior->task;
    struct kernel_basis basis;
    TRY(kernel_basis_create(&problem->kernel, &problem->X, task->arena, &basis));
    TRY(kernel_scan(&basis, &problem->X, task, store_rows, interior));
    for (int i = 0; i < problem->X.rows; i++)
        if (!(interior->diagonal[i] * larger(1, problem->C) < sqrt(DBL_MAX)))
            return error_invalid(task->error, "/X",
                                 "The kernel overflows on row %d. Scale the features to sizes near "
                                 "one, or lower gamma, degree or C.",
                                 i);
    return ERR_NONE;
}

/* Measures the multipliers in units of C, so that the loop starts in the middle of their range:
 * from near zero it creeps when C is large. Rows with an outsize K_ii get a smaller unit. */
static void scale(struct interior *interior)
{
    const int n = interior->problem->X.rows;
    const double mean = vector_total(n, interior->diagonal) / n;
    const double common = smaller(interior->C, LARGEST_RESOLVED / mean);
    const double outsize = larger(mean, 1 / interior->C);
    interior->objective_unit = common;
    for (int i = 0; i < n; i++) {
        const double relative = sqrt(outsize / larger(outsize, interior->diagonal[i]));
        interior->unit[i] = common * relative;
        interior->q[i] = -relative;
        interior->balance[i] = label_sign(interior->problem, i) * relative;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            interior->Q[(size_t)i * n + j] *= common * (interior->q[i] * interior->q[j]);
}

/* Offers a point. If by_multipliers, a variable goes to its limit when it is nearer to it than its
 * multiplier is to zero, for at an optimum one of the two vanishes. */
static enum error_code offer(struct interior *interior, struct ipm_point point, bool by_multipliers)
{
    const int n = interior->problem->X.rows;
    const double rounding = AT_LIMIT * vector_largest(n, point.x);
    for (int i = 0; i < n; i++) {
        const double y = by_multipliers ? point.y[i] : 0;
        if (!(point.x[i] > larger(rounding, -y)))
            interior->alpha[i] = 0;
        else if (interior->upper[i] - point.x[i] <= larger(rounding, y))
            interior->alpha[i] = interior->C;
        else
            interior->alpha[i] = interior->unit[i] * point.x[i];
    }
    return verifier_offer(interior->verifier, interior->alpha);
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct interior *interior = context;
    task_report(interior->task,
                (struct progress){now->iteration, interior->objective_unit * now->objective,
                                  interior->objective_unit * now->gap});
    if (now->merit <= FINISH_FROM) {
        struct ipm_point finished;
        bool settled = false;
        TRY(ipm_finish(ipm, FINISH_ROUNDS, &finished, &settled));
        if (settled || now->merit <= CHECK_FROM)
            TRY(offer(interior, finished, false));
    }
    if (!interior->verifier->passed && now->merit <= CHECK_FROM)
        TRY(offer(interior, ipm_current(ipm), true));
    *done = interior->verifier->passed;
    return ERR_NONE;
}

/* Solves with interior->C as the bound on the multipliers. */
static enum error_code run(struct interior *interior, const struct kkt *kkt, int max_iterations,
                           struct outcome *outcome)
{
    const int n = interior->problem->X.rows;
    for (int i = 0; i < n; i++)
        interior->upper[i] = interior->C / interior->unit[i];
    const struct ipm_problem problem = {
        .kkt = *kkt, .q = interior->q, .lower = interior->lower, .upper = interior->upper};
    struct ipm *ipm = NULL;
    TRY(ipm_create(&problem, interior->task, &ipm));
    enum ipm_stop stop = IPM_DIVERGING;
    while (stop == IPM_DIVERGING) /* a false alarm: there always is an optimum */
        TRY(ipm_run(ipm, max_iterations - outcome->iterations, judge, interior, &stop));
    outcome->iterations += ipm_iterations(ipm);
    outcome->status = ipm_unverified_status(stop);
    if (!interior->verifier->passed)
        TRY(offer(interior, ipm_best(ipm), true));
    if (!interior->verifier->passed)
        TRY(offer(interior, ipm_best(ipm), false));
    return ERR_NONE;
}

static enum error_code solve(struct interior *interior, int max_iterations, struct outcome *outcome)
{
    const int n = interior->problem->X.rows;
    const struct matrix P = {.rows = n, .cols = n, .values = interior->Q};
    const struct matrix balance = {.rows = 1, .cols = n, .values = interior->balance};
    struct kkt kkt;
    TRY(kkt_dense_create(&P, &balance, interior->task, &kkt));
    TRY(build_Q(interior));
    scale(interior);
    TRY(run(interior, &kkt, max_iterations, outcome));
    /* Where float64 cannot hold the optimum, that of a smaller C is feasible and often better. */
    const double resolved_C = LARGEST_RESOLVED / vector_largest(n, interior->diagonal);
    if (interior->verifier->passed || outcome->status != STATUS_INACCURATE ||
        resolved_C >= interior->C)
        return ERR_NONE;
    interior->C = resolved_C;
    return run(interior, &kkt, max_iterations, outcome);
}

enum error_code interior_solve(struct verifier *verifier, int max_iterations,
                               const struct task *task, struct outcome *outcome)
{
    const size_t n = verifier->problem->X.rows;
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    struct interior interior = {
        .problem = verifier->problem,
        .verifier = verifier,
        .C = verifier->problem->C,
        .Q = ARENA_NEW(&scratch, double, n *n),
        .diagonal = ARENA_NEW(&scratch, double, n),
        .unit = ARENA_NEW(&scratch, double, n),
        .alpha = ARENA_NEW(&scratch, double, n),
        .q = ARENA_NEW(&scratch, double, n),
        .lower = ARENA_ZEROED(&scratch, double, n + 1),
        .upper = ARENA_ZEROED(&scratch, double, n + 1),
        .balance = ARENA_NEW(&scratch, double, n),
        .task = &in_scratch,
    };
    enum error_code code = arena_status(&scratch);
    if (code == ERR_NONE)
        code = solve(&interior, max_iterations, outcome);
    arena_free(&scratch);
    if (code != ERR_DEADLINE)
        return code;
    outcome->status = STATUS_TIME_LIMIT;
    return ERR_NONE;
}
