#include "core/qp/membership.h"

#include "core/linalg/definite.h"
#include "core/linalg/eigen.h"
#include "core/linalg/vector.h"

#include <float.h>

/* Blocks of one order share their workspace. */
struct membership {
    struct workspace {
        struct definite *factor;
        struct eigen *eigen;
    } * by_order;
    double *square, *eigenvalues;
};

struct membership *membership_create(const struct qp_data *data, const struct task *task)
{
    struct arena *arena = task->arena;
    int largest = 0;
    for (int b = 0; b < data->block_count; b++)
        largest = larger_int(data->blocks[b].order, largest);
    const struct membership test = {ARENA_ZEROED(arena, struct workspace, largest + 1),
                                    ARENA_NEW(arena, double, (size_t)largest *largest),
                                    ARENA_NEW(arena, double, largest)};
    for (int b = 0; b < data->block_count && test.by_order; b++) {
        const int order = data->blocks[b].order;
        if (order && !test.by_order[order].factor)
            test.by_order[order] =
                (struct workspace){definite_create(order, false, task), eigen_create(order, arena)};
    }
    return ARENA_COPY(arena, struct membership, &test, 1);
}

static double allowed(struct leeway leeway, int entry)
{
    return leeway.each ? leeway.each[entry] : 0;
}

/* The norm of the entries after the first, each moved towards zero. No square underflows. */
static double tail_norm(int size, const double *v, struct leeway leeway)
{
    const double unit = larger(vector_largest(size - 1, v + 1), DBL_MIN), per_unit = 1 / unit;
    double squares = 0;
    for (int i = 1; i < size; i++) {
        const double moved = larger(0, fabs(v[i]) - allowed(leeway, i)) * per_unit;
        squares += moved * moved;
    }
    return unit * sqrt(squares);
}

static bool is_second_order(int size, const double *v, struct leeway leeway)
{
    return v[0] + leeway.share * fabs(v[0]) + allowed(leeway, 0) >= tail_norm(size, v, leeway);
}

/* The matrix is scaled to a unit diagonal, so its entries' sizes do not matter. */
static bool is_semidefinite(struct membership *test, int order, const double *v,
                            struct leeway leeway)
{
    const struct panel M = definite_input(test->by_order[order].factor);
    double *scale = test->eigenvalues;
    for (int j = 0, p = 0; j < order; p += order - j, j++) {
        const double diagonal = v[p] + leeway.share * fabs(v[p]) + allowed(leeway, p);
        if (!(diagonal >= 0))
            return false;
        scale[j] = diagonal > 0 ? 1 / sqrt(diagonal) : 0;
    }
    for (int j = 0, p = 0; j < order; p += order - j, j++) {
        double *column = (double *)M.values + (size_t)j * M.stride;
        column[j] = 1;
        for (int i = j + 1; i < order; i++) {
            const double entry = v[p + i - j];
            if ((scale[i] == 0 || scale[j] == 0) && !(fabs(entry) <= allowed(leeway, p + i - j)))
                return false;
            column[i] = leeway.off_diagonal * entry * scale[i] * scale[j];
        }
    }
    return definite_factor(test->by_order[order].factor, NULL);
}

bool membership_holds(struct membership *test, struct qp_block block, const double *entries,
                      struct leeway leeway)
{
    return block.order ? is_semidefinite(test, block.order, entries, leeway)
                       : is_second_order(block.size, entries, leeway);
}

double membership_shortfall(struct membership *test, struct qp_block block, const double *entries)
{
    const int order = block.order;
    if (!isfinite(vector_total(block.size, entries)))
        return INFINITY;
    if (!order)
        return larger(tail_norm(block.size, entries, (struct leeway){0}) - entries[0], 0);
    for (int j = 0; j < order; entries += order - j, j++)
        vector_copy(order - j, entries, test->square + (size_t)j * order + j);
    return eigen_values(test->by_order[order].eigen, test->square, test->eigenvalues)
               ? larger(-test->eigenvalues[0], 0)
               : INFINITY;
}
