#include "core/qp/auxiliary.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"
#include "core/qp/dual.h"
#include "core/qp/outline.h"
#include "core/qp/sizes.h"

#include <limits.h>
#include <stdint.h>

/* A sparse matrix that grows by rows. */
struct stack {
    struct matrix matrix;
    int *start, *index;
    double *values;
};

static enum error_code stack_create(size_t rows, int cols, size_t entries, struct arena *arena,
                                    struct stack *stack)
{
    stack->start = ARENA_ZEROED(arena, int, rows + 1);
    stack->index = ARENA_NEW(arena, int, entries + rows <= INT_MAX ? entries : SIZE_MAX);
    stack->values = ARENA_NEW(arena, double, entries);
    stack->matrix = (struct matrix){0, cols, stack->values, stack->start, stack->index};
    return arena_status(arena);
}

/* Adds to the last row. */
static void stack_entry(struct stack *stack, int column, double value)
{
    if (value == 0)
        return;
    const int slot = stack->start[stack->matrix.rows]++;
    stack->index[slot] = column;
    stack->values[slot] = value;
}

static void stack_row(struct stack *stack, struct row row, double sign)
{
    stack->start[stack->matrix.rows + 1] = stack->start[stack->matrix.rows];
    stack->matrix.rows++;
    for (int k = 0; k < row.count; k++)
        stack_entry(stack, row_column(row, k), sign * row.values[k]);
}

static size_t row_entries(const struct qp_data *data)
{
    return matrix_stored(&data->G) + matrix_stored(&data->A);
}

static struct matrix empty_matrix(int rows, int cols, const int *zeros, const double *values)
{
    return (struct matrix){rows, cols, values, zeros, zeros};
}

enum error_code qp_find_units(const struct qp_data *data, struct arena *arena, double **units)
{
    const int n = data->n, linear = qp_linear_rows(data),
              activities = n + linear + data->block_count;
    struct stack C;
    struct matrix outline;
    *units = ARENA_NEW(arena, double, (size_t)n + data->rows);
    double *lower = ARENA_NEW(arena, double, activities),
           *upper = ARENA_NEW(arena, double, activities);
    TRY(stack_create(linear, n, row_entries(data), arena, &C));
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

/* The program gets the data's cones, for the rows in B and a right-hand side. */
static void give_blocks(const struct qp_data *data, struct matrix B, const double *c,
                        struct qp_data *program)
{
    program->rows += B.rows;
    program->block_count = data->block_count;
    program->blocks = data->blocks;
    program->shape = data->shape;
    program->B = B;
    program->c = c;
}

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
    give_blocks(data, B.matrix, c, program);
    return matrix_compact(&B.matrix, arena, &program->B);
}

enum error_code qp_pose_least_violation(const struct qp_data *data, const double *weight,
                                        struct arena *arena, struct qp_data *program)
{
    const int n = data->n;
    const size_t rows = (size_t)qp_linear_rows(data) + data->A.rows;
    struct stack G;
    const int *zeros = ARENA_ZEROED(arena, int, (size_t)n + 2);
    double *q = ARENA_ZEROED(arena, double, (size_t)n + 1), *h = ARENA_NEW(arena, double, rows);
    double *lb = ARENA_NEW(arena, double, (size_t)n + 1),
           *ub = ARENA_NEW(arena, double, (size_t)n + 1);
    TRY(stack_create(rows, n + 1, row_entries(data) + matrix_stored(&data->A) + rows, arena, &G));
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
                                .P = empty_matrix(n + 1, n + 1, zeros, q),
                                .G = G.matrix,
                                .A = empty_matrix(0, n + 1, zeros, q),
                                .q = q,
                                .h = h,
                                .b = q,
                                .lb = lb,
                                .ub = ub};
    if (data->block_count)
        TRY(loosen_blocks(data, weight + qp_linear_rows(data), arena, program));
    return matrix_compact(&G.matrix, arena, &program->G);
}

/* Bounds on every pivot would rule out the dual form. A limit on the blocks' traces holds the
 * pivots in just as well, so it takes the place of those that the problem does not have itself. */
static enum error_code limit_traces(const struct qp_data *data, const double *units,
                                    struct arena *arena, struct qp_data *program)
{
    int *pivot_row = NULL;
    TRY(qp_find_pivots(data, arena, &pivot_row));
    if (!pivot_row)
        return ERR_NONE;
    const int m = data->G.rows;
    const double *row_units = units + data->n + qp_linear_rows(data);
    struct stack G;
    double *weights = ARENA_ZEROED(arena, double, data->B.rows),
           *trace = ARENA_NEW(arena, double, data->n);
    double *h = ARENA_NEW(arena, double, (size_t)m + 1), *lb = (double *)program->lb,
           *ub = (double *)program->ub;
    TRY(stack_create((size_t)m + 1, data->n, matrix_stored(&data->G) + data->n, arena, &G));
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        semidefinite_add_identity(larger_int(block.order, 1), 1 / row_units[block.first],
                                  weights + block.first);
    }
    matrix_multiply_transposed(&data->B, weights, trace);
    for (int i = 0; i <= m; i++) {
        stack_row(&G, i < m ? matrix_row(&data->G, i) : (struct row){data->n, trace, NULL},
                  i < m ? 1 : -1);
        h[i] = i < m ? program->h[i] : 1;
    }
    for (int j = 0; j < data->n; j++) {
        lb[j] = pivot_row[j] >= 0 && lb[j] < 0 ? -INFINITY : lb[j];
        ub[j] = pivot_row[j] >= 0 && ub[j] > 0 ? INFINITY : ub[j];
    }
    program->G = G.matrix;
    program->h = h;
    program->rows++;
    return ERR_NONE;
}

enum error_code qp_pose_steepest_ray(const struct qp_data *data, const double *units,
                                     struct arena *arena, struct qp_data *program)
{
    const int n = data->n;
    const size_t equalities = (size_t)data->A.rows + n;
    struct stack A;
    const int *zeros = ARENA_ZEROED(arena, int, (size_t)n + 1);
    double *h = ARENA_NEW(arena, double, data->G.rows),
           *b = ARENA_ZEROED(arena, double, equalities + data->B.rows);
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    TRY(stack_create(equalities, n, matrix_stored(&data->A) + matrix_stored(&data->P), arena, &A));
    for (int i = 0; i < data->G.rows; i++)
        h[i] = isinf(data->h[i]) ? INFINITY : 0;
    for (int i = 0; i < data->A.rows; i++)
        stack_row(&A, matrix_row(&data->A, i), 1);
    for (int j = 0; j < n; j++) {
        if (matrix_row(&data->P, j).count)
            stack_row(&A, matrix_row(&data->P, j), 1);
        lb[j] = isinf(data->lb[j]) ? -units[j] : 0;
        ub[j] = isinf(data->ub[j]) ? units[j] : 0;
    }
    *program = (struct qp_data){.n = n,
                                .rows = data->G.rows + A.matrix.rows,
                                .P = empty_matrix(n, n, zeros, b),
                                .G = data->G,
                                .A = A.matrix,
                                .q = data->q,
                                .h = h,
                                .b = b,
                                .lb = lb,
                                .ub = ub};
    give_blocks(data, data->B, b, program);
    TRY(limit_traces(data, units, arena, program));
    return matrix_compact(&A.matrix, arena, &program->A);
}

enum error_code qp_pose_balanced_sums(const struct qp_data *data, struct arena *arena,
                                      struct qp_data *cone)
{
    struct stack C, G, A;
    struct matrix columns;
    const double *zeros = ARENA_ZEROED(arena, double, data->n);
    TRY(stack_create(data->rows, data->n, row_entries(data), arena, &C));
    TRY(stack_create(data->n, data->rows, row_entries(data), arena, &G));
    TRY(stack_create(data->n, data->rows, row_entries(data), arena, &A));
    for (int r = 0; r < data->rows; r++)
        stack_row(&C, qp_row(data, r), 1);
    TRY(matrix_transpose(&C.matrix, arena, &columns));
    for (int j = 0; j < data->n; j++) {
        const bool no_lower = isinf(data->lb[j]), no_upper = isinf(data->ub[j]);
        if (no_lower || no_upper)
            stack_row(no_lower && no_upper ? &A : &G, matrix_row(&columns, j), no_lower ? 1 : -1);
    }
    *cone = (struct qp_data){.n = data->rows,
                             .rows = G.matrix.rows + A.matrix.rows,
                             .G = G.matrix,
                             .A = A.matrix,
                             .h = zeros,
                             .b = zeros};
    return ERR_NONE;
}

/* Adds the terms of row'v as shares of their total magnitude, unless it is below -spare of that. */
static void stack_shares(struct stack *stack, struct row row, double spare, const double *v)
{
    double size = 0;
    for (int k = 0; k < row.count; k++)
        size += fabs(row.values[k] * v[row_column(row, k)]);
    if (!isnormal(size) || row_dot(row, v) < -spare * size)
        return;
    stack_row(stack, (struct row){0}, 1);
    for (int k = 0; k < row.count; k++)
        stack_entry(stack, row_column(row, k), row.values[k] * v[row_column(row, k)] / size);
}

enum error_code qp_pose_correction(const struct qp_data *cone, const double *v, double spare,
                                   struct arena *arena, struct qp_data *program)
{
    const int n = cone->n;
    struct stack P, A;
    const int *no_rows = ARENA_ZEROED(arena, int, 1);
    const double *b = ARENA_ZEROED(arena, double, cone->rows);
    double *q = ARENA_NEW(arena, double, n);
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    TRY(stack_create(n, n, n, arena, &P));
    TRY(stack_create(cone->rows, n, row_entries(cone), arena, &A));
    for (int j = 0; j < n; j++) {
        stack_row(&P, (struct row){0}, 1);
        stack_entry(&P, j, 1);
        q[j] = -1;
        lb[j] = -INFINITY;
        ub[j] = INFINITY;
    }
    for (int r = 0; r < qp_linear_rows(cone); r++)
        if (!isinf(qp_row_upper(cone, r)))
            stack_shares(&A, qp_row(cone, r), r < cone->G.rows ? spare : INFINITY, v);
    *program = (struct qp_data){.n = n,
                                .rows = A.matrix.rows,
                                .P = P.matrix,
                                .G = empty_matrix(0, n, no_rows, q),
                                .A = A.matrix,
                                .q = q,
                                .h = b,
                                .b = b,
                                .lb = lb,
                                .ub = ub};
    return matrix_compact(&A.matrix, arena, &program->A);
}
