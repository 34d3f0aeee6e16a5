#include "core/base/simd.h"
#include "core/linalg/qr.h"
#include "core/linalg/square.h"
#include "core/metric/descend.h"
#include "core/metric/neighbours.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

/* F = QR gives F'F = R'R whatever the rank, where Cholesky's method would break down. F is rank by
 * features, by columns, and is destroyed. */
static enum error_code model_from_factor(int rank, int features, double *F, struct arena *arena,
                                         struct metric_model *model)
{
    const size_t d = features;
    double *A = ARENA_ZEROED(arena, double, d *d);
    double *L = ARENA_ZEROED(arena, double, d *d);
    TRY(arena_status(arena));
    *model = (struct metric_model){.A = {.rows = features, .cols = features, .values = A},
                                   .L = {.rows = features, .cols = features, .values = L},
                                   .rank = rank};
    if (rank == 0)
        return ERR_NONE;
    TRY(qr_reduce(rank, features, F, arena));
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

/* The error of a distance from x is about a rounding of (|L| |x|)^2 if it comes from inner
 * products, and of (|L| |x|)(|L| |x - target| + 1) if it comes from differences. */
struct rounding {
    double by_products, by_differences;
};

static struct rounding rounding_of_distances(const struct points *points,
                                             const struct metric_model *model)
{
    const size_t d = points->features;
    const double share = DBL_EPSILON / points->count;
    struct rounding mean = {0, 0};
    for (int i = 0; i < points->count; i++) {
        const int targets = target_count(points, points->group[i]);
        const double *x = points->X + i * d,
                     *target = targets ? points->X + target_of(points, i, targets - 1) * d : x;
        for (size_t r = 0; r < (size_t)model->rank; r++) {
            double size = 0, difference = 1;
            for (size_t a = r; a < d; a++) {
                size += fabs(model->L.values[r * d + a] * x[a]);
                difference += fabs(model->L.values[r * d + a] * (x[a] - target[a]));
            }
            mean.by_products += share * size * size;
            mean.by_differences += share * size * difference;
        }
    }
    return mean;
}

static void warn(const struct points *points, const struct whitening *whitening,
                 struct arena *arena, struct metric_result *result)
{
    struct warnings *warnings = &result->outcome.warnings;
    if (whitening->rank < points->features)
        warnings_add(warnings, arena,
                     "The points vary in only %d of %d directions; the others get weight zero.",
                     whitening->rank, points->features);
    if (whitening->separating && !whitening->simplified)
        warnings_add(
            warnings, arena,
            "In %d of the directions the groups differ but no point and its targets do, so any "
            "larger weight there is as good. Look for a feature that gives the group "
            "away, or for too few points.",
            whitening->separating);
    if (result->accuracy_after < result->accuracy_before && result->model.rank > 0)
        warnings_add(
            warnings, arena,
            "Nearest neighbours are right for %.1f%% of the points under this metric, but for "
            "%.1f%% without it.%s",
            100 * result->accuracy_after, 100 * result->accuracy_before,
            points->neighbors
                ? ""
                : " Try \"neighbors\": 3, which suits groups that are not one cloud each.");
    if (result->model.rank == 0 && result->outcome.status == STATUS_OPTIMAL)
        warnings_add(warnings, arena,
                     "A = 0 is optimal, so every point maps to the origin: no direction separates "
                     "the groups well enough. Try a larger push or other features.");
}

struct learner {
    const struct metric_options *options;
    struct points points;
    struct whitening whitening;
    struct program program;
    struct descent_result descent;
    bool ill_conditioned;
};

/* The objective of the model's own A, on the points as they were given, and the status. */
static enum error_code evaluate(struct learner *l, const struct task *task,
                                struct metric_result *result)
{
    const struct points *points = &l->points;
    struct scan_request request = {
        points,
        {points->count, points->features, points->X, result->model.A.values, false},
        .push = l->program.push,
        .stride = 1};
    struct scan scan = {.value = l->program.push * points->triplets}; /* at A = 0 */
    const struct rounding rounding = rounding_of_distances(points, &result->model);
    if (result->model.rank > 0)
        TRY(scan_triplets(&request, task, &scan));
    double doubt = rounding.by_products * (points->pairs + l->program.push * scan.slopes);
    if (doubt > l->options->tolerance * larger(1, scan.value) / 10) {
        request.space.by_differences = true;
        TRY(scan_triplets(&request, task, &scan));
        doubt = rounding.by_differences * (points->pairs + l->program.push * scan.slopes);
    }
    result->objective = scan.value;
    const double bound = l->whitening.simplified ? 0 : l->descent.lower_bound;
    const double allowed = l->options->tolerance * larger(1, scan.value);
    l->ill_conditioned = l->whitening.simplified || doubt > allowed / 4;
    if (isfinite(scan.value) && fabs(scan.value - bound) + doubt <= allowed)
        result->outcome.status = STATUS_OPTIMAL;
    result->lower_bound = larger(smaller(scan.value - doubt, bound), 0);
    return ERR_NONE;
}

/* An interior point has full rank. Its least eigenvalues go if the answer is certified without
 * them. */
static enum error_code choose_model(struct learner *l, const struct task *scratch,
                                    struct arena *arena, struct metric_result *result)
{
    static const double FLOORS[] = {1e-4, 1e-7, 0}; /* shares of the trace */
    const double trace = square_trace(l->program.order, l->descent.B);
    const size_t count = sizeof FLOORS / sizeof *FLOORS;
    for (size_t k = result->outcome.status == STATUS_TIME_LIMIT ? count - 1 : 0, tried_rank = -1;
         k < count && result->outcome.status != STATUS_OPTIMAL; k++) {
        double *F = NULL;
        int rank = 0;
        TRY(program_factor(&l->program, &l->whitening, l->descent.B, FLOORS[k] * larger(trace, 0.1),
                           scratch->arena, &F, &rank));
        if ((size_t)rank == tried_rank)
            continue;
        tried_rank = rank;
        TRY(model_from_factor(rank, l->points.features, F, arena, &result->model));
        TRY(evaluate(l, scratch, result));
    }
    if (result->outcome.status == STATUS_OPTIMAL ||
        result->objective <= l->program.push * l->points.triplets)
        return ERR_NONE;
    TRY(model_from_factor(0, l->points.features, NULL, arena, &result->model));
    return evaluate(l, scratch, result);
}

/* Without a direction to learn, a triplet's hinge is one unless a separating direction clears it.
 */
static double bound_without_directions(const struct program *program, int *same_spot)
{
    const struct points *points = program->points;
    double triplets = 0;
    for (int i = 0; i < points->count && program->spot; i++)
        same_spot[program->spot[i]]++;
    for (int g = 0; g < points->groups && program->spot; g++) {
        const int first = points->group_start[g], end = points->group_start[g + 1];
        for (int i = first; i < end; i++)
            same_spot[program->spot[i]]--;
        for (int i = first; i < end; i++)
            triplets += (double)target_count(points, g) * same_spot[program->spot[i]];
        for (int i = first; i < end; i++)
            same_spot[program->spot[i]]++;
    }
    return program->push * (program->spot ? triplets : points->triplets);
}

static enum error_code optimise(struct learner *l, double push, const struct task *task,
                                struct metric_result *result)
{
    int *counts = ARENA_ZEROED(task->arena, int, l->points.count);
    TRY(whiten(&l->points, task, &l->whitening));
    TRY(neighbours_find(&l->points, task, &result->accuracy_before));
    TRY(whiten_turn(&l->points, task, &l->whitening));
    TRY(program_create(&l->points, &l->whitening, push, task, &l->program));
    if (l->program.order > 0)
        return descend(&l->program, l->options, task, &l->descent, &result->outcome);
    l->descent.lower_bound = bound_without_directions(&l->program, counts);
    return ERR_NONE;
}

static enum error_code learn(const struct metric_problem *problem,
                             const struct metric_options *options, const struct task *scratch,
                             struct arena *arena, struct metric_result *result)
{
    struct learner l = {.options = options};
    struct task untimed = *scratch;
    untimed.deadline = INFINITY;
    TRY(points_create(problem, scratch, &l.points));
    result->triplets = l.points.triplets;
    const enum error_code code = optimise(&l, problem->push, scratch, result);
    if (code == ERR_DEADLINE) { /* before the first step, so the best A is zero */
        result->outcome.status = STATUS_TIME_LIMIT;
        result->objective = problem->push * l.points.triplets;
        return model_from_factor(0, l.points.features, NULL, arena, &result->model);
    }
    TRY(code);
    TRY(choose_model(&l, &untimed, arena, result));
    TRY(neighbours_accuracy(&l.points, &result->model.L, &untimed, &result->accuracy_after));
    warn(&l.points, &l.whitening, arena, result);
    if (l.ill_conditioned && result->outcome.status != STATUS_OPTIMAL)
        warnings_add(&result->outcome.warnings, arena,
                     "Some differences between the points are too small beside others for a proof "
                     "in float64. Remove extreme values, and replace a feature that nearly repeats "
                     "others by what it adds, such as an end time by a duration.");
    return arena_status(arena);
}

enum error_code metric_learn(const struct metric_problem *problem,
                             const struct metric_options *options, const struct task *task,
                             struct metric_result *result)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    *result = (struct metric_result){
        .outcome.status = STATUS_INACCURATE, .accuracy_before = NAN, .accuracy_after = NAN};
    const enum error_code code = learn(problem, options, &in_scratch, task->arena, result);
    arena_free(&scratch);
    return code;
}
