#include "core/qp/violation.h"

#include "core/linalg/stack.h"
#include "core/linalg/vector.h"
#include "core/qp/auxiliary.h"

/* t moves each block along the identity. One of infinite weight is the identity, whatever x is. */
static enum error_code loosen_blocks(const struct qp_data *data, const double *weight,
                                     struct arena *arena, struct qp_data *program)
{
    const int rows = data->B.rows;
    struct stack B;
    double *c = ARENA_NEW(arena, double, rows), *identity = ARENA_ZEROED(arena, double, rows);
    TRY(stack_create(rows, data->n + 1, matrix_stored(&data->B) + rows, arena, &B));
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        semidefinite_add_identity(larger_int(block.order, 1), 1, identity + block.first);
    }
    for (int r = 0; r < rows; r++) {
        const bool held = weight[r] < INFINITY;
        stack_row(&B, held ? matrix_row(&data->B, r) : (struct row){0}, 1);
        stack_entry(&B, data->n, held ? -weight[r] * identity[r] : 0);
        c[r] = held ? data->c[r] : identity[r];
    }
    qp_give_blocks(data, B.matrix, c, program);
    return matrix_compact(&B.matrix, arena, &program->B);
}

enum error_code qp_pose_least_violation(const struct qp_data *data, const double *weight,
                                        struct arena *arena, struct qp_data *program)
{
    const int n = data->n;
    const size_t rows = (size_t)qp_linear_rows(data) + data->A.rows;
    struct stack G;
    double *q = ARENA_ZEROED(arena, double, (size_t)n + 1), *h = ARENA_NEW(arena, double, rows);
    double *lb = ARENA_NEW(arena, double, (size_t)n + 1),
           *ub = ARENA_NEW(arena, double, (size_t)n + 1);
    TRY(stack_create(rows, n + 1, qp_linear_entries(data) + matrix_stored(&data->A) + rows, arena,
                     &G));
    for (int i = 0; i < (int)rows; i++) {
        const int r = i < qp_linear_rows(data) ? i : i - data->A.rows;
        const double sign = i == r ? 1 : -1;
        stack_row(&G, qp_row(data, r), sign);
        stack_entry(&G, n, weight[r] < INFINITY ? -weight[r] : 0);
        h[i] = weight[r] < INFINITY ? sign * qp_row_upper(data, r) : INFINITY;
    }
    vector_copy(n, data->lb, lb);
    vector_copy(n, data->ub, ub);
    q[n] = 1;
    lb[n] = 0;
    ub[n] = INFINITY;
    *program = (struct qp_data){.n = n + 1,
                                .rows = (int)rows,
                                .P = matrix_of_zeros(n + 1, n + 1, arena),
                                .G = G.matrix,
                                .A = matrix_of_zeros(0, n + 1, arena),
                                .q = q,
                                .h = h,
                                .b = q,
                                .lb = lb,
                                .ub = ub};
    if (data->block_count)
        TRY(loosen_blocks(data, weight + qp_linear_rows(data), arena, program));
    return matrix_compact(&G.matrix, arena, &program->G);
}
