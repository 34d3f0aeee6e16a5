#include "core/metric/points.h"

#include "core/base/simd.h"

#include <cblas.h>
#include <math.h>

/* The interior-point method keeps some dozens of numbers for each triplet. */
static const double MOST_TRIPLETS = 2e6;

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
                             "The points have %d features, and 1 to %d are supported. Select "
                             "features, or project onto the leading principal components.",
                             problem->X.cols, METRIC_MOST_FEATURES);
    return ERR_NONE;
}

static enum error_code count_triplets(struct points *points, struct error *error)
{
    for (int g = 0; g < points->groups; g++) {
        const double size = points->group_start[g + 1] - points->group_start[g];
        points->triplets += size * size * (points->count - size);
    }
    if (points->triplets == 0)
        return error_invalid(error, "/y",
                             "All points are in one group, so there is nothing to tell apart. "
                             "Send points of at least two groups.");
    if (points->triplets > MOST_TRIPLETS)
        return error_invalid(error, "/X",
                             "These %d points form %.0f triplets, and the limit is %.0f. Learn "
                             "from a sample: half the points form an eighth of the triplets.",
                             points->count, points->triplets, MOST_TRIPLETS);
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
    int *next = ARENA_COPY(task->arena, int, points->group_start, points->groups);
    TRY(arena_status(task->arena));
    for (int i = 0; i < points->count; i++) {
        const struct row row = matrix_row(&problem->X, i);
        double *point = X + next[problem->group[i]]++ * features;
        for (int k = 0; k < row.count; k++)
            point[row_column(row, k)] = row.values[k];
    }
    for (int a = 0; a < points->features; a++) {
        spread[a] = centre_column(points->count, features, X + a);
        if (spread[a] > WIDEST_SPREAD || (spread[a] > 0 && spread[a] < 1 / WIDEST_SPREAD))
            return error_invalid(task->error, "/X",
                                 "Feature %d varies by %g. Rescale it to vary by %g to %g.", a,
                                 spread[a], 1 / WIDEST_SPREAD, WIDEST_SPREAD);
    }
    points->X = X;
    points->spread = spread;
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
                              .group_start = start};
    TRY(count_triplets(points, task->error));
    return copy_points(problem, task, points);
}

/* D(i, j) = (x_i - x_j)'(A x_i - A x_j) for every j. */
static void distances_from(const struct points *points, const double *AX, size_t i, double *D)
{
    const size_t d = points->features;
    for (size_t j = 0; j < (size_t)points->count; j++) {
        double sum = 0;
        for (size_t a = 0; a < d; a++)
            sum += (points->X[i * d + a] - points->X[j * d + a]) * (AX[i * d + a] - AX[j * d + a]);
        D[j] = larger(0, sum);
    }
}

static double hinge_sum(double reach, const double *D, int first, int end)
{
    double sum = 0;
    for (int k = first; k < end; k++)
        sum += larger(0, reach - D[k]);
    return sum;
}

/* The terms of one point, whose group is first .. end. */
static double anchor_terms(const double *D, int count, int first, int end, double push)
{
    double sum = 0;
    for (int j = first; j < end; j++)
        sum +=
            D[j] + push * (hinge_sum(1 + D[j], D, 0, first) + hinge_sum(1 + D[j], D, end, count));
    return sum;
}

enum error_code points_objective(const struct points *points, double push, const double *A,
                                 struct arena *arena, double *objective)
{
    const int d = points->features;
    const int *start = points->group_start;
    double *AX = ARENA_NEW(arena, double, (size_t)points->count *d);
    double *D = ARENA_NEW(arena, double, points->count);
    TRY(arena_status(arena));
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, d, points->count, d, 1, A, d, points->X,
                d, 0, AX, d);
    *objective = 0;
    for (int g = 0; g < points->groups; g++)
        for (int i = start[g]; i < start[g + 1]; i++) {
            distances_from(points, AX, i, D);
            *objective += anchor_terms(D, points->count, start[g], start[g + 1], push);
        }
    return ERR_NONE;
}
