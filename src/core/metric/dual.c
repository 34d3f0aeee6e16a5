#include "core/metric/dual.h"

#include "core/base/simd.h"
#include "core/ipm/ipm.h"
#include "core/linalg/eigen.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <math.h>

/* The loop aims at this share of the tolerance, and dropping eigenvalues may use up to the next.
 * The rest is left for rounding on the way back to the caller's coordinates. */
static const double LOOP_SHARE = 0.25;
static const double TRUNCATION_SHARE = 0.9;

/* The loop starts its multipliers near one. Here they are the margins of triplets, of which the
 * largest end far above that, so the loop sees the objective, and with it B, times this. */
static const double OBJECTIVE_SCALE = 0.01;

struct dual {
    const struct program *program;
    const struct task *task;
    double tolerance;
    int triplets, size;
    struct ipm_problem problem;
    struct semidefinite *at_scatter; /* scaled at s = C / push */
    struct kkt_products products;
    double *x, *B;
    double *best_B; /* the best of each side so far */
    double objective, lower_bound;
};

/* The objective at B. Leaves the sum of x_t G_t in products.Cx. */
static double evaluate(struct dual *dual, const double *B)
{
    const struct kkt *kkt = &dual->problem.kkt;
    kkt->ops->multiply(kkt->self, dual->x, B, dual->products);
    double hinges = 0;
    for (int t = 0; t < dual->triplets; t++)
        hinges += larger(0, 1 - dual->products.Cty[t]);
    return cblas_ddot(dual->size, dual->program->scatter, 1, B, 1) + dual->program->push * hinges;
}

/* After evaluate(): theta x is dual feasible for the largest theta <= 1 that keeps
 * C / push - theta * sum x_t G_t semidefinite. */
static double bound_of_shrunk(struct dual *dual)
{
    cblas_dscal(dual->size, -1, dual->products.Cx, 1);
    const double theta = smaller(1, semidefinite_primal_limit(dual->at_scatter, dual->products.Cx));
    return dual->program->push * theta * cblas_dasum(dual->triplets, dual->x, 1);
}

static bool is_within(const struct dual *dual, double objective, double share)
{
    return objective - dual->lower_bound <= share * dual->tolerance * larger(1, objective);
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct dual *dual = context;
    const struct ipm_point point = ipm_current(ipm);
    for (int a = 0; a < dual->size; a++)
        dual->B[a] = point.y[dual->triplets + a] / OBJECTIVE_SCALE;
    for (int t = 0; t < dual->triplets; t++)
        dual->x[t] = clamp(point.x[t], 0, 1);
    const double objective = evaluate(dual, dual->B);
    if (objective < dual->objective) {
        dual->objective = objective;
        vector_copy(dual->size, dual->B, dual->best_B);
    }
    dual->lower_bound = larger(bound_of_shrunk(dual), dual->lower_bound);
    task_report(dual->task, (struct progress){now->iteration, dual->objective,
                                              dual->objective - dual->lower_bound});
    *done = is_within(dual, dual->objective, LOOP_SHARE);
    return ERR_NONE;
}

static double *filled(struct arena *arena, int count, double value)
{
    double *values = ARENA_NEW(arena, double, count);
    if (values)
        vector_fill(count, value, values);
    return values;
}

static enum error_code formulate(struct dual *dual)
{
    const struct program *program = dual->program;
    struct arena *arena = dual->task->arena;
    double *offset = ARENA_COPY(arena, double, program->scatter, dual->size);
    dual->problem = (struct ipm_problem){
        .q = filled(arena, dual->triplets, -OBJECTIVE_SCALE),
        .lower = filled(arena, dual->triplets, 0),
        .upper = filled(arena, dual->triplets, 1),
        .blocks = {1, &program->list.order},
        .offset = offset,
        .equal_steps = true,
    };
    dual->at_scatter = semidefinite_create(program->list.order, arena);
    dual->products = (struct kkt_products){.Px = ARENA_NEW(arena, double, dual->triplets),
                                           .Cx = ARENA_NEW(arena, double, dual->size),
                                           .Cty = ARENA_NEW(arena, double, dual->triplets)};
    dual->x = ARENA_ZEROED(arena, double, dual->triplets);
    dual->B = ARENA_NEW(arena, double, dual->size);
    dual->best_B = ARENA_ZEROED(arena, double, dual->size);
    TRY(arena_status(arena));
    cblas_dscal(dual->size, 1 / program->push, offset, 1);
    return kkt_schur_create(&program->list, dual->task, &dual->problem.kkt);
}

static enum error_code iterate(struct dual *dual, int max_iterations, struct outcome *outcome)
{
    /* Without a definite scatter no bound could be trusted. */
    if (!semidefinite_scale(dual->at_scatter, dual->problem.offset, dual->problem.offset))
        return ERR_NONE;
    struct ipm *ipm = NULL;
    TRY(ipm_create(&dual->problem, dual->task, &ipm));
    enum ipm_stop stop = IPM_DIVERGING;
    while (stop == IPM_DIVERGING) /* a false alarm: there always is an optimum */
        TRY(ipm_run(ipm, max_iterations, judge, dual, &stop));
    outcome->iterations = ipm_iterations(ipm);
    outcome->status = ipm_unverified_status(stop);
    return ERR_NONE;
}

/* An interior point has full rank. This drops its least eigenvalues for as long as the objective
 * stays certified or does not rise. */
static enum error_code truncate_best(struct dual *dual, struct program_answer *answer)
{
    struct arena *arena = dual->task->arena;
    const int order = dual->program->list.order;
    double *vectors = ARENA_NEW(arena, double, (size_t)order *order);
    double *square = ARENA_ZEROED(arena, double, (size_t)order *order);
    double *values = ARENA_NEW(arena, double, order);
    struct eigen *eigen = eigen_create(order, arena);
    TRY(arena_status(arena));
    semidefinite_unpack(order, dual->best_B, vectors);
    if (!eigen_vectors(eigen, vectors, values))
        return ERR_NONE;
    for (int v = 0; v < order; v++)
        cblas_dscal(order, sqrt(larger(0, values[v])), vectors + (size_t)v * order, 1);
    for (answer->count = order; answer->count > 0; answer->count--, vectors += order) {
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, order, answer->count - 1, 1,
                    vectors + order, order, 0, square, order);
        semidefinite_pack(order, square, dual->best_B);
        const double objective = evaluate(dual, dual->best_B);
        if (objective > dual->objective && !is_within(dual, objective, TRUNCATION_SHARE))
            break;
    }
    answer->vectors = vectors;
    return ERR_NONE;
}

enum error_code dual_solve(const struct program *program, const struct metric_options *options,
                           const struct task *task, struct program_answer *answer,
                           struct outcome *outcome)
{
    struct dual dual = {
        .program = program,
        .task = task,
        .tolerance = options->tolerance,
        .triplets = triplet_count(&program->list),
        .size = semidefinite_size(program->list.order),
        .objective = program->push * triplet_count(&program->list), /* at B = 0 */
    };
    outcome->status = STATUS_INACCURATE;
    *answer = (struct program_answer){0};
    if (dual.triplets == 0 || dual.size == 0) {
        answer->lower_bound = dual.objective; /* x = 1 is feasible */
        return ERR_NONE;
    }
    TRY(formulate(&dual));
    TRY(iterate(&dual, options->max_iterations, outcome));
    answer->lower_bound = dual.lower_bound;
    return truncate_best(&dual, answer);
}
