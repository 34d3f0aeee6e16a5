#include "core/metric/shortlist.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare(int a, int b)
{
    return (a > b) - (a < b);
}

static int by_points(const void *left, const void *right)
{
    const struct triplet *a = left, *b = right;
    return 4 * compare(a->anchor, b->anchor) + 2 * compare(a->target, b->target) +
           compare(a->rival, b->rival);
}

static int by_weight(const void *left, const void *right)
{
    const struct triplet *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight) - (a->weight < b->weight)
                                  : by_points(a, b);
}

/* With f and n the differences to the rival and the target, u = 1 + (n - f)'B(n + f). */
static double margin_at(const struct program *program, struct triplet triplet, const double *B)
{
    const int d = program->order;
    double *far = program->differences, *near = far + d;
    program_differences(program, triplet, 1, far);
    vector_add(d, 1, far, near);
    matrix_multiply_symmetric(&(struct matrix){d, d, .values = B}, near, program->values);
    return 1 + vector_dot(d, near, program->values) - 2 * vector_dot(d, far, program->values);
}

/* The band comes first, then what holds the proposal in place, what changes sides on the way to it,
 * and what nearly does. */
static double place_in_line(double here, double there, double width)
{
    if (fabs(here) <= width / 2)
        return -3;
    if (fabs(there) <= width / 20)
        return -2;
    return here * there < 0 ? there / (here - there) : smaller(fabs(here), fabs(there));
}

void shortlist_update(struct shortlist *list, const struct scan *scan,
                      const struct program *program, const double *B, double width,
                      const double *other)
{
    struct triplet *triplets = list->triplets;
    const int all = list->count + scan->sampled;
    memcpy(triplets + list->count, scan->sample, scan->sampled * sizeof *triplets);
    if (list->count == 0 && B == other) { /* the scan was at B */
        list->count = all;
        return;
    }
    qsort(triplets, all, sizeof *triplets, by_points);
    list->count = 0;
    for (int k = 0; k < all; k++) {
        struct triplet t = triplets[k];
        if (list->count > 0 && by_points(&t, &triplets[list->count - 1]) == 0)
            continue;
        t.u = margin_at(program, t, B);
        t.weight = (float)place_in_line(t.u, margin_at(program, t, other), width);
        triplets[list->count++] = t;
    }
    if (list->count > list->capacity)
        qsort(triplets, list->count, sizeof *triplets, by_weight);
    list->count = smaller_int(list->count, list->capacity);
}
