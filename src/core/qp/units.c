#include "core/qp/units.h"

#include "core/linalg/product.h"
#include "core/linalg/stack.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"
#include "core/qp/outline.h"
#include "core/qp/sizes.h"

enum error_code qp_find_units(const struct qp_data *data, struct arena *arena, double **units)
{
    const int n = data->n, linear = qp_linear_rows(data),
              activities = n + linear + data->block_count;
    struct stack C;
    struct matrix outline;
    *units = ARENA_NEW(arena, double, (size_t)n + data->rows);
    double *lower = ARENA_NEW(arena, double, activities),
           *upper = ARENA_NEW(arena, double, activities);
    TRY(stack_create(linear, n, qp_linear_entries(data), arena, &C));
    vector_copy(n, data->lb, lower);
    vector_copy(n, data->ub, upper);
    for (int r = 0; r < linear; r++) {
        stack_row(&C, qp_row(data, r), 1);
        const bool empty = matrix_row(&C.matrix, r).count == 0;
        lower[n + r] = empty ? 0 : qp_row_lower(data, r);
        upper[n + r] = empty ? 0 : qp_row_upper(data, r);
    }
    struct balance balance;
    struct part_size *sizes = NULL;

    TRY(qp_outline_rows(data, &C.matrix, &data->B, arena, &outline));
    qp_outline_limits(data, &outline, data->c, lower + n, upper + n);
    TRY(qp_balance(&data->P, &outline, arena, &balance));
    TRY(qp_find_sizes(&balance, (struct qp_limits){data->q, lower, upper, data->block_count > 0},
                      arena, &sizes));
    double *own = balance.scales;
    for (int a = 0; a < activities; a++)
        own[a] = sizes[balance.part[a]].x * (a < n ? own[a] : 1 / own[a]);
    /* An all-zero row has no unit but its right-hand side. */
    for (int r = 0; r < outline.rows; r++) {
        const struct qp_block *block = r < linear ? NULL : &data->blocks[r - linear];
        const double limit =
            block ? vector_largest(block->size, data->c + block->first) : qp_row_upper(data, r);
        if (row_is_zero(matrix_row(&outline, r)) && isnormal(limit))
            own[n + r] = fabs(limit);
    }
    vector_copy(n + linear, own, *units);
    qp_spread_blocks(data, own + n + linear, 1, *units + n + linear);
    return ERR_NONE;
}
