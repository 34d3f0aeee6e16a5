#include "core/base/simd.h"
#include "core/metric/dual.h"
#include "core/metric/metric.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* F = QR gives F'F = R'R whatever the rank, where Cholesky's method would break down. F is rank by
 * features, by columns, and is destroyed. */
static enum error_code model_from_factor(int rank, int features, double *F, struct arena *scratch,
                                         struct arena *arena, struct metric_model *model)
{
    const size_t d = features;
    double *A = ARENA_ZEROED(arena, double, d *d);
    double *L = ARENA_ZEROED(arena, double, d *d);
    double *work = ARENA_NEW(scratch, double, 2 * d);
    TRY(arena_status(arena));
    *model = (struct metric_model){.A = {.rows = features, .cols = features, .values = A},
                                   .L = {.rows = features, .cols = features, .values = L},
                                   .rank = rank};
    if (rank == 0)
        return ERR_NONE;
    LAPACKE_dgeqr2_work(LAPACK_COL_MAJOR, rank, features, F, rank, work, work + d);
    for (size_t i = 0; i < (size_t)rank; i++) {
        const double sign = F[i * rank + i] < 0 ? -1 : 1;
        for (size_t j = i; j < d; j++)
            L[i * d + j] = sign * F[j * rank + i] + 0.0; /* adding zero clears the sign of -0 */
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, features, rank, 1, L, features, 0, A,
                features);
    for (size_t j = 0; j < d; j++)
        for (size_t i = j + 1; i < d; i++)
            A[i * d + j] = A[j * d + i];
    return ERR_NONE;
}

static void grant_status(double tolerance, struct metric_result *result)
{
    const double gap = result->objective - result->lower_bound;
    if (isfinite(gap) && fabs(gap) <= tolerance * larger(1, result->objective))
        result->outcome.status = STATUS_OPTIMAL;
    result->lower_bound = smaller(result->objective, result->lower_bound);
}

static void warn(const struct points *points, const struct whitening *whitening,
                 struct arena *arena, struct metric_result *result)
{
    struct warnings *warnings = &result->outcome.warnings;
    if (whitening->rank < points->features)
        warnings_add(warnings, arena,
                     "The points vary in only %d of %d directions; the others get weight zero.",
                     whitening->rank, points->features);
    if (whitening->separating)
        warnings_add(warnings, arena,
                     "In %d of the directions the groups differ but their points do not, so any "
                     "larger weight there is as good. Look for a feature that gives the group "
                     "away, or for too few points.",
                     whitening->separating);
    if (result->model.rank == 0 && result->outcome.status == STATUS_OPTIMAL)
        warnings_add(warnings, arena,
                     "A = 0 is optimal, so every point maps to the origin: no direction separates "
                     "the groups well enough. Try a larger push or other features.");
}

static enum error_code learn(const struct metric_problem *problem,
                             const struct metric_options *options, const struct task *scratch,
                             struct arena *arena, struct metric_result *result)
{
    struct points points;
    struct whitening whitening;
    struct program program;
    struct program_answer answer;
    double *F = NULL;
    int rank = 0;
    TRY(points_create(problem, scratch, &points));
    TRY(whiten(&points, scratch, &whitening));
    TRY(program_create(&points, &whitening, problem->push, scratch->arena, &program));
    TRY(dual_solve(&program, options, scratch, &answer, &result->outcome));
    TRY(program_factor(&program, &answer, &points, &whitening, scratch->arena, &F, &rank));
    TRY(model_from_factor(rank, points.features, F, scratch->arena, arena, &result->model));
    TRY(points_objective(&points, problem->push, result->model.A.values, scratch->arena,
                         &result->objective));
    result->triplets = points.triplets;
    result->lower_bound = answer.lower_bound;
    grant_status(options->tolerance, result);
    warn(&points, &whitening, arena, result);
    return arena_status(arena);
}

enum error_code metric_learn(const struct metric_problem *problem,
                             const struct metric_options *options, const struct task *task,
                             struct metric_result *result)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    *result = (struct metric_result){0};
    const enum error_code code = learn(problem, options, &in_scratch, task->arena, result);
    arena_free(&scratch);
    return code;
}
