#include "core/metric/whiten.h"

#include "core/base/simd.h"
#include "core/linalg/eigen.h"
#include "core/linalg/qr.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

/* A direction whose spread is below this share of the largest counts as not varying: its weight
 * would be so large that distances under A lose all their digits to cancellation. */
static const double LEAST_SPREAD = 1e-7;

/* No point differs from its targets in a direction where that is this share of the variance. */
static const double LEAST_VARIANCE_WITHIN = 1e-14;

/* The relative error of a number written with 15 digits, and that of an axis of the scatter. */
static const double DATA_NOISE = 1e-14, AXIS_NOISE = 1e-12;

/* The Newton system has order rank (rank + 1) / 2. */
enum { MOST_DIRECTIONS = 100, BYTES_PER_NEWTON_ENTRY = 64 };

/* Points that are taken in between looks at the clock. */
enum { BLOCK_ROWS = 2048 };

/* The varying columns, each divided by its spread, are U diag(values) Vt. */
struct principal_axes {
    int columns;
    int *column; /* by falling spread, the order in which Householder's QR is stable by rows */
    int count, rank;
    double *values, *Vt;
};

static void list_varying_columns(const struct points *points, struct principal_axes *axes)
{
    for (int a = 0; a < points->features; a++) {
        if (points->spread[a] == 0)
            continue;
        int slot = axes->columns++;
        for (; slot > 0 && points->spread[axes->column[slot - 1]] < points->spread[a]; slot--)
            axes->column[slot] = axes->column[slot - 1];
        axes->column[slot] = a;
    }
}

static enum error_code no_convergence(const struct task *task)
{
    return error_invalid(task->error, "/X",
                         "The principal axes of these points could not be computed. Standardise "
                         "the features and try again.");
}

/* Fills M, of the given height, so that it has the singular values and right vectors of the
 * varying columns. Whenever it is full, its rows are reduced to a triangle to make room. */
static enum error_code gather_points(const struct points *points, const struct principal_axes *axes,
                                     int height, const struct task *task, double *M)
{
    for (int first = 0, held = 0;; held = axes->columns) {
        const int count = smaller_int(height - held, points->count - first);
        for (int i = 0; i < count; i++) {
            const double *x = points->X + (size_t)(first + i) * points->features;
            for (int c = 0; c < axes->columns; c++)
                M[(size_t)c * height + held + i] =
                    x[axes->column[c]] / points->spread[axes->column[c]];
        }
        first += count;
        if (first == points->count || axes->columns == 0)
            return ERR_NONE;
        TRY(task_poll(task));
        TRY(qr_reduce(height, axes->columns, M, task->arena));
    }
}

static enum error_code find_axes(const struct points *points, const struct task *task,
                                 struct principal_axes *axes)
{
    struct arena *arena = task->arena;
    *axes = (struct principal_axes){.column = ARENA_NEW(arena, int, points->features)};
    TRY(arena_status(arena));
    list_varying_columns(points, axes);
    const int height = smaller_int(points->count, axes->columns + BLOCK_ROWS);
    axes->count = smaller_int(points->count, axes->columns);
    axes->values = ARENA_NEW(arena, double, axes->count);
    axes->Vt = ARENA_NEW(arena, double, (size_t)axes->count * axes->columns);
    double *M = ARENA_NEW(arena, double, (size_t)height * axes->columns);
    double *U = ARENA_NEW(arena, double, (size_t)height * axes->count);
    struct svd *svd = svd_create(height, axes->columns, arena);
    TRY(arena_status(arena));
    TRY(gather_points(points, axes, height, task, M));
    if (!svd_decompose(svd, M, U, axes->values, axes->Vt))
        return no_convergence(task);
    while (axes->rank < axes->count && axes->values[axes->rank] > LEAST_SPREAD * axes->values[0])
        axes->rank++;
    return ERR_NONE;
}

static bool drops_more_than_noise(const struct points *points, const struct principal_axes *axes)
{
    for (int r = axes->rank; r < axes->count; r++) {
        double noise = 0;
        for (int c = 0; c < axes->columns; c++)
            noise += fabs(axes->Vt[(size_t)c * axes->count + r]) * points->size[axes->column[c]] /
                     points->spread[axes->column[c]];
        if (axes->values[r] > DATA_NOISE * (sqrt(points->count) * noise + axes->values[0]))
            return true;
    }
    return false;
}

/* With S the spreads, the points are U diag(values) (S V)'. They become U under any T for which
 * (S V)' T = diag(values)^-1, and the T of least norm gives no weight to a direction that does not
 * vary. T is columns by rank, and zero on entry. */
static enum error_code least_norm_map(const struct points *points,
                                      const struct principal_axes *axes, const struct task *task,
                                      double *T)
{
    const size_t columns = axes->columns;
    const int work_size = 64 * (axes->rank + 1);
    double *SV = ARENA_NEW(task->arena, double, columns * axes->rank);
    double *work = ARENA_NEW(task->arena, double, work_size);
    TRY(arena_status(task->arena));
    for (size_t r = 0; r < (size_t)axes->rank; r++) {
        for (size_t c = 0; c < columns; c++)
            SV[r * columns + c] = points->spread[axes->column[c]] * axes->Vt[c * axes->count + r];
        T[r * columns + r] = 1 / axes->values[r];
    }
    const int failed =
        LAPACKE_dgels_work(LAPACK_COL_MAJOR, 'T', axes->columns, axes->rank, axes->rank, SV,
                           axes->columns, T, axes->columns, work, work_size);
    return failed ? no_convergence(task) : ERR_NONE;
}

/* The only T when no direction is dropped: S^-1 V diag(values)^-1. */
static void inverse_map(const struct points *points, const struct principal_axes *axes, double *T)
{
    const size_t columns = axes->columns;
    for (size_t r = 0; r < columns; r++)
        for (size_t c = 0; c < columns; c++)
            T[r * columns + c] =
                axes->Vt[c * axes->count + r] / (points->spread[axes->column[c]] * axes->values[r]);
}

/* map is zero on entry. */
static enum error_code map_to_axes(const struct points *points, const struct principal_axes *axes,
                                   const struct task *task, double *map)
{
    const size_t columns = axes->columns;
    double *T = ARENA_ZEROED(task->arena, double, columns * axes->rank);
    TRY(arena_status(task->arena));
    if (axes->rank < axes->columns)
        TRY(least_norm_map(points, axes, task, T));
    else
        inverse_map(points, axes, T);
    for (size_t r = 0; r < (size_t)axes->rank; r++)
        for (size_t c = 0; c < columns; c++)
            map[r * points->features + axes->column[c]] = sqrt(points->count) * T[r * columns + c];
    return ERR_NONE;
}

static void apply_map(const struct points *points, int rank, const double *map, double *Y)
{
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, rank, points->count, points->features, 1,
                map, points->features, points->X, points->features, 0, Y, rank);
}

/* For a whole group, the sum over its ordered pairs is twice its size times that about its mean. */
static void differences_to_means(const struct points *points, size_t rank, double *Y)
{
    for (int g = 0; g < points->groups; g++) {
        const int first = points->group_start[g];
        const int end = points->group_start[g + 1];
        for (size_t r = 0; r < rank; r++) {
            double mean = 0;
            for (int i = first; i < end; i++)
                mean += Y[i * rank + r] / (end - first);
            for (int i = first; i < end; i++)
                Y[i * rank + r] = sqrt(2.0 * (end - first)) * (Y[i * rank + r] - mean);
        }
    }
}

/* The lower triangle of the sum of (y_i - y_j)(y_i - y_j)' over the targets. work is as large as Y.
 */
static enum error_code sum_scatter(const struct points *points, int rank, const double *Y,
                                   const struct task *task, double *work, double *scatter)
{
    const size_t d = rank;
    for (int k = 0; k < larger_int(points->neighbors, 1); k++) {
        TRY(task_poll(task));
        for (int i = 0; i < points->count; i++) {
            const bool paired = points->neighbors && k < target_count(points, points->group[i]);
            const double *target = Y + (paired ? target_of(points, i, k) : i) * d;
            for (size_t r = 0; r < d; r++)
                work[i * d + r] = Y[i * d + r] - (points->neighbors ? target[r] : 0);
        }
        if (!points->neighbors)
            differences_to_means(points, d, work);
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, rank, points->count, 1, work, rank,
                    k > 0, scatter, rank);
    }
    return ERR_NONE;
}

double whitening_separation(const struct whitening *whitening, size_t i, size_t k)
{
    const size_t rank = whitening->rank;
    double sum = 0;
    for (int a = 0; a < whitening->separating; a++)
        sum += pow(whitening->Y[i * rank + a] - whitening->Y[k * rank + a], 2);
    return sqrt(sum);
}

static void check_separating(const struct points *points, struct whitening *whitening)
{
    const size_t d = points->features;
    for (size_t r = 0; r < (size_t)whitening->separating; r++) {
        double noise = AXIS_NOISE;
        for (size_t a = 0; a < d; a++)
            noise += DATA_NOISE * fabs(whitening->map[r * d + a]) * points->size[a];
        whitening->noise = hypot(whitening->noise, noise);
    }
    for (int i = 0; i < points->count && whitening->separating; i++) {
        const int targets = points->neighbors ? target_count(points, points->group[i]) : 1;
        for (int k = 0; k < targets; k++)
            whitening->simplified |=
                whitening_separation(whitening, i, target_of(points, i, k)) > whitening->noise;
    }
}

enum error_code whiten_turn(const struct points *points, const struct task *task,
                            struct whitening *whitening)
{
    const double *unturned = whitening->map;
    const int rank = whitening->rank;
    if (rank == 0)
        return ERR_NONE;
    const int d = points->features;
    double *map = ARENA_NEW(task->arena, double, (size_t)d *rank);
    double *Y = ARENA_NEW(task->arena, double, (size_t)points->count *rank);
    double *work = ARENA_NEW(task->arena, double, (size_t)points->count *rank);
    double *axes = ARENA_NEW(task->arena, double, (size_t)rank *rank);
    double *scatter = ARENA_NEW(task->arena, double, rank);
    struct eigen *eigen = eigen_create(rank, task->arena);
    TRY(arena_status(task->arena));
    apply_map(points, rank, unturned, Y);
    TRY(sum_scatter(points, rank, Y, task, work, axes));
    if (!eigen_vectors(eigen, axes, scatter))
        return no_convergence(task);

    while (whitening->separating < rank &&
           scatter[whitening->separating] <= 2 * points->pairs * LEAST_VARIANCE_WITHIN)
        whitening->separating++;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, d, rank, rank, 1, unturned, d, axes,
                rank, 0, map, d);
    apply_map(points, rank, map, Y);
    whitening->map = map;
    whitening->scatter = scatter;
    whitening->Y = Y;
    check_separating(points, whitening);
    return ERR_NONE;
}

static int most_directions(size_t memory)
{
    int directions = MOST_DIRECTIONS;
    while (directions > 1 &&
           BYTES_PER_NEWTON_ENTRY * pow(directions * (directions + 1) / 2.0, 2) > (double)memory)
        directions--;
    return directions;
}

enum error_code whiten(const struct points *points, const struct task *task,
                       struct whitening *whitening)
{
    struct principal_axes axes;
    TRY(find_axes(points, task, &axes));
    const int most = most_directions(task->arena->budget->limit);
    if (axes.rank > most)
        return error_invalid(task->error, "/X",
                             "The points vary in %d directions, and the limit is %d%s. Select "
                             "features, or project onto the leading principal components.",
                             axes.rank, most,
                             most < MOST_DIRECTIONS ? " under this memory limit" : "");
    double *map = ARENA_ZEROED(task->arena, double, (size_t)points->features *axes.rank);
    TRY(arena_status(task->arena));
    *whitening = (struct whitening){.rank = axes.rank,
                                    .simplified = drops_more_than_noise(points, &axes),
                                    .map = map,
                                    .scatter = map,
                                    .Y = map};
    return axes.rank ? map_to_axes(points, &axes, task, map) : ERR_NONE;
}
