#include "core/metric/neighbours.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/metric/sweep.h"

#include <math.h>

struct search {
    const struct points *points;
    double *nearest; /* for each lane, the distances of the targets so far; NULL to find none */
    double doubt;    /* the most that a distance of the sweep may be off */
    atomic_int right;
};

VECTORISED static double least_of(int count, const double *values)
{
    double least = INFINITY;
#pragma omp simd reduction(min : least)
    for (int k = 0; k < count; k++)
        least = smaller(values[k], least);
    return least;
}

static double exact_distance(const struct points *points, size_t i, size_t j)
{
    const size_t d = points->features;
    double sum = 0;
    for (size_t a = 0; a < d; a++) {
        const double difference = points->given[i * d + a] - points->given[j * d + a];
        sum += difference * difference;
    }
    return sum;
}

/* Ties go to the lower index, so the candidates are measured again from the data as it was sent. */
static void find_targets(const struct search *search, int i, const double *distances,
                         double *nearest)
{
    const struct points *points = search->points;
    const int group = points->group[i], wanted = target_count(points, group);
    int *targets = points->targets + (size_t)i * points->neighbors, found = 0;
    for (int j = points->group_start[group]; j < points->group_start[group + 1] && wanted > 0;
         j++) {
        if (j == i || (found == wanted && distances[j] - search->doubt > nearest[wanted - 1]))
            continue;
        const double distance = exact_distance(points, i, j);
        if (found == wanted && distance >= nearest[wanted - 1])
            continue;
        int slot = found < wanted ? found++ : wanted - 1;
        for (; slot > 0 && nearest[slot - 1] > distance; slot--) {
            nearest[slot] = nearest[slot - 1];
            targets[slot] = targets[slot - 1];
        }
        nearest[slot] = distance;
        targets[slot] = j;
    }
}

static double exact_least(const struct search *search, int i, const double *distances, int first,
                          int end)
{
    const double reach = least_of(end - first, distances + first) + 2 * search->doubt;
    double least = INFINITY;
    for (int k = first; k < end; k++)
        if (k != i && distances[k] <= reach)
            least = smaller(exact_distance(search->points, i, k), least);
    return least;
}

/* A tie between groups counts as a miss. */
static void visit(void *context, int chunk, int lane, int i, double *distances)
{
    struct search *search = context;
    const struct points *points = search->points;
    const int first = points->group_start[points->group[i]],
              end = points->group_start[points->group[i] + 1];
    (void)chunk;
    distances[i] = INFINITY;
    double own = least_of(end - first, distances + first);
    double foreign =
        smaller(least_of(first, distances), least_of(points->count - end, distances + end));
    if (fabs(own - foreign) <= 2 * search->doubt) {
        own = exact_least(search, i, distances, first, end);
        foreign = smaller(exact_least(search, i, distances, 0, first),
                          exact_least(search, i, distances, end, points->count));
    }
    search->right += own < foreign;
    if (search->nearest)
        find_targets(search, i, distances, search->nearest + (size_t)lane * points->neighbors);
}

static enum error_code run(const struct points *points, double *nearest, const struct task *task,
                           double *accuracy)
{
    const size_t d = points->features;
    double widest = 0;
    for (size_t i = 0; i < (size_t)points->count; i++)
        widest = larger(vector_dot(points->features, points->X + i * d, points->X + i * d), widest);
    struct search search = {points, nearest, 1e-15 * (points->features + 10) * widest, 0};
    TRY(sweep((struct space){points->count, points->features, points->X, NULL, false}, 1, task,
              visit, &search));
    *accuracy = (double)search.right / points->count;
    return ERR_NONE;
}

enum error_code neighbours_accuracy(const struct points *points, const struct matrix *L,
                                    const struct task *task, double *accuracy)
{
    const size_t d = points->features;
    double *X = ARENA_NEW(task->arena, double, points->count *d);
    TRY(arena_status(task->arena));
    /* One by one, so that equal points stay equal. */
    for (size_t i = 0; i < (size_t)points->count; i++)
        matrix_multiply(L, points->X + i * d, X + i * d);
    struct points mapped = *points;
    mapped.X = mapped.given = X;
    return run(&mapped, NULL, task, accuracy);
}

enum error_code neighbours_find(struct points *points, const struct task *task, double *accuracy)
{
    double *nearest =
        ARENA_NEW(task->arena, double, (size_t)parallel_lanes(task) * points->neighbors);
    TRY(arena_status(task->arena));
    return run(points, points->neighbors ? nearest : NULL, task, accuracy);
}
