#include "core/metric/points.h"

#include "core/base/simd.h"

#include <cblas.h>
#include <float.h>
#include <math.h>

/* A holds the inverse squares of the columns' spreads, which must fit in a double. */
static const double WIDEST_SPREAD = 1e100;
static const double LARGEST_PUSH = 1e12;

static enum error_code check_parameters(const struct metric_problem *problem, struct error *error)
{
    if (!(problem->push >= 1 / LARGEST_PUSH && problem->push <= LARGEST_PUSH))
        return error_invalid(error, "/push", "push is %g; give a number from %g to %g.",
                             problem->push, 1 / LARGEST_PUSH, LARGEST_PUSH);
    if (problem->X.cols < 1 || problem->X.cols > METRIC_MOST_FEATURES)
        return error_invalid(error, "/X",
                             "The points have %d features, and 1 to %d are supported, of which "
                             "fewer may be independent. Select "
                             "features, or project onto the leading principal components.",
                             problem->X.cols, METRIC_MOST_FEATURES);
    if (problem->X.rows > METRIC_MOST_POINTS)
        return error_invalid(error, "/X",
                             "There are %d points, and the limit is %d. Learn from a sample.",
                             problem->X.rows, METRIC_MOST_POINTS);
    if (problem->neighbors < 0 || problem->neighbors > METRIC_MOST_NEIGHBORS)
        return error_invalid(
            error, "/neighbors",
            "neighbors is %d; give a number from 1 to %d, or leave it out for all.",
            problem->neighbors, METRIC_MOST_NEIGHBORS);
    return ERR_NONE;
}

static enum error_code count_triplets(struct points *points, struct error *error)
{
    int occupied = 0;
    for (int g = 0; g < points->groups; g++) {
        const double size = points->group_start[g + 1] - points->group_start[g];
        points->triplets += size * target_count(points, g) * (points->count - size);
        points->pairs += size * target_count(points, g);
        occupied += size > 0;
    }
    if (occupied < 2)
        return error_invalid(error, "/y",
                             "All points are in one group, so there is nothing to tell apart. "
                             "Send points of at least two groups.");
    if (points->triplets == 0)
        return error_invalid(error, "/neighbors",
                             "Every group has one point, so no point has a neighbour in its group. "
                             "Send more points, or leave neighbors out.");
    return ERR_NONE;
}

/* Subtracts the first point before the mean, so that a large offset costs no accuracy. */
static double centre_column(int count, size_t stride, double *column)
{
    const double origin = column[0];
    double mean = 0;
    double spread = 0;
    for (int i = 0; i < count; i++) {
        column[i * stride] -= origin;
        mean += column[i * stride] / count;
    }
    for (int i = 0; i < count; i++) {
        column[i * stride] -= mean;
        spread = larger(spread, fabs(column[i * stride]));
    }
    return isfinite(mean) ? spread : INFINITY;
}

static enum error_code copy_points(const struct metric_problem *problem, const struct task *task,
                                   struct points *points)
{
    const size_t features = points->features;
    double *X = ARENA_ZEROED(task->arena, double, points->count *features);
    double *spread = ARENA_NEW(task->arena, double, features);
    int *group = ARENA_NEW(task->arena, int, points->count);
    points->targets = ARENA_NEW(task->arena, int, (size_t)points->count * points->neighbors);
    int *next = ARENA_COPY(task->arena, int, points->group_start, points->groups);
    TRY(arena_status(task->arena));
    for (int i = 0; i < points->count; i++) {
        const struct row row = matrix_row(&problem->X, i);
        group[next[problem->group[i]]] = problem->group[i];
        double *point = X + next[problem->group[i]]++ * features;
        for (int k = 0; k < row.count; k++)
            point[row_column(row, k)] = row.values[k];
    }
    points->given = ARENA_COPY(task->arena, double, X, points->count *features);
    points->group = group;
    double *size = ARENA_NEW(task->arena, double, features);
    TRY(arena_status(task->arena));
    for (int a = 0; a < points->features; a++) {
        size[a] = fabs(X[features * cblas_idamax(points->count, X + a, points->features) + a]);
        spread[a] = centre_column(points->count, features, X + a);
        if (spread[a] <= 2 * DBL_EPSILON * size[a]) { /* constant but for rounding */
            spread[a] = 0;
            cblas_dscal(points->count, 0, X + a, points->features);
        }
        if (spread[a] > WIDEST_SPREAD || (spread[a] > 0 && spread[a] < 1 / WIDEST_SPREAD))
            return error_invalid(task->error, "/X",
                                 "Feature %d varies by %g. Rescale it to vary by %g to %g.", a,
                                 spread[a], 1 / WIDEST_SPREAD, WIDEST_SPREAD);
    }
    points->X = X;
    points->spread = spread;
    points->size = size;
    return ERR_NONE;
}

enum error_code points_create(const struct metric_problem *problem, const struct task *task,
                              struct points *points)
{
    TRY(check_parameters(problem, task->error));
    int *start = ARENA_ZEROED(task->arena, int, (size_t)problem->group_count + 1);
    TRY(arena_status(task->arena));
    for (int i = 0; i < problem->X.rows; i++)
        start[problem->group[i] + 1]++;
    for (int g = 0; g < problem->group_count; g++)
        start[g + 1] += start[g];
    *points = (struct points){.count = problem->X.rows,
                              .features = problem->X.cols,
                              .groups = problem->group_count,
                              .group_start = start,
                              .neighbors = smaller_int(problem->neighbors, problem->X.rows)};
    TRY(count_triplets(points, task->error));
    return copy_points(problem, task, points);
}
