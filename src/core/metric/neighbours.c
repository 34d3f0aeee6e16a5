#include "core/metric/neighbours.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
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

/* A tie between groups counts as a miss. */
static void visit(void *context, int chunk, int lane, int i, double *distances)
{
    struct search *search = context;
    const struct points *points = search->points;
    const int first = points->group_start[points->group[i]],
              end = points->group_start[points->group[i] + 1];
    (void)chunk;
    distances[i] = INFINITY;
    const double foreign =
        smaller(least_of(first, distances), least_of(points->count - end, distances + end));
    search->right += least_of(end - first, distances + first) < foreign;
    if (search->nearest)
        find_targets(search, i, distances, search->nearest + (size_t)lane * points->neighbors);
}

static enum error_code run(struct search *search, const double *A, const struct task *task,
                           double *accuracy)
{
    const struct points *points = search->points;
    TRY(sweep((struct space){points->count, points->features, points->X, A}, 1, task, visit,
              search));
    *accuracy = (double)search->right / points->count;
    return ERR_NONE;
}

enum error_code neighbours_accuracy(const struct points *points, const double *A,
                                    const struct task *task, double *accuracy)
{
    return run(&(struct search){.points = points}, A, task, accuracy);
}

enum error_code neighbours_find(struct points *points, const struct task *task, double *accuracy)
{
    double *nearest =
        ARENA_NEW(task->arena, double, (size_t)parallel_lanes(task) * points->neighbors);
    TRY(arena_status(task->arena));
    const double doubt = 1e-15 * (points->features + 10) *
                         vector_dot(points->features, points->spread, points->spread);
    return run(&(struct search){points, points->neighbors ? nearest : NULL, doubt, 0}, NULL, task,
               accuracy);
}
