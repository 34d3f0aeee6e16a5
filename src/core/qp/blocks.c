#include "core/qp/blocks.h"

#include "core/base/simd.h"
#include "core/linalg/select.h"
#include "core/linalg/vector.h"

#include <stdio.h>

/* Mirrored entries may differ by six digits' printing, and by the rounding of the whole matrix. */
static const double PRINTING = 1e-5, ROUNDING = 1e-12;

static enum error_code check_dims(const struct qp_dims *dims, int rows, struct error *error)
{
    double cone_rows = 0, triangles = 0;
    for (int b = 0; b < dims->second_order_count; b++) {
        char pointer[32];
        (void)snprintf(pointer, sizeof pointer, "/dims/q/%d", b);
        if (dims->second_order[b] < 1)
            return error_invalid(error, pointer,
                                 "A second-order cone has at least one row, not %d. Leave it out.",
                                 dims->second_order[b]);
        cone_rows += dims->second_order[b];
    }
    for (int b = 0; b < dims->semidefinite_count; b++) {
        const double order = dims->semidefinite[b];
        cone_rows += order * order;
        triangles += order * (order - 1) / 2;
    }
    const double total = dims->linear + cone_rows;
    if (total == rows)
        return ERR_NONE;
    const char *cure = total - triangles == rows
                           ? "A semidefinite block of order k takes k*k rows, not just a triangle."
                           : "l counts the linear rows, q lists the rows of each second-order "
                             "cone, and s the order k of each semidefinite block of k*k rows.";
    return error_invalid(error, "/dims", "dims calls for %.0f rows, but G and h have %d. %s", total,
                         rows, cure);
}

/* Lists the blocks, leaving out those of order zero. */
static enum error_code list_blocks(const struct qp_dims *dims, struct arena *arena,
                                   struct qp_data *data)
{
    const int cones = dims->second_order_count;
    struct qp_block *blocks = ARENA_NEW(arena, struct qp_block, cones + dims->semidefinite_count);
    int *orders = ARENA_NEW(arena, int, dims->semidefinite_count);
    TRY(arena_status(arena));
    int count = 0, first = 0, sent = dims->linear;
    for (int b = 0; b < cones + dims->semidefinite_count; b++) {
        const int order = b < cones ? 0 : dims->semidefinite[b - cones];
        const int size = b < cones ? dims->second_order[b] : semidefinite_size(order);
        if (order)
            orders[count - cones] = order;
        if (size)
            blocks[count++] = (struct qp_block){first, size, order, sent};
        first += size;
        sent += order ? order * order : size;
    }
    data->shape = (struct cone_shape){cones, count - cones, dims->second_order, orders, false};
    data->block_count = count;
    data->blocks = blocks;
    return ERR_NONE;
}

/* For each column of a matrix: its largest entry in a block, and the largest above the diagonal. */
struct column_size {
    double whole, upper;
};

static void measure_columns(const struct matrix *M, struct qp_block block, bool clear,
                            struct column_size *sizes)
{
    for (int j = 0, r = block.sent; j < block.order; j++)
        for (int i = 0; i < block.order; i++, r++) {
            const struct row row = matrix_row(M, r);
            for (int k = 0; k < row.count; k++) {
                struct column_size *size = &sizes[row_column(row, k)];
                const double entry = fabs(row.values[k]);
                *size = clear ? (struct column_size){0}
                              : (struct column_size){larger(entry, size->whole),
                                                     larger(i < j ? entry : 0, size->upper)};
            }
        }
}

/* The first column that has an upper triangle and in which the rows differ, or -1. */
static int first_difference(struct row lower, struct row upper, const struct column_size *sizes)
{
    for (struct row_pair rows = {.first = lower, .second = upper}; row_pair_next(&rows);) {
        const int j = rows.column;
        const double below = rows.first_entry, above = rows.second_entry;
        const double noise = ROUNDING * sizes[j].whole;
        if (sizes[j].upper > noise && fabs(below - above) > PRINTING * fabs(below) + noise)
            return j;
    }
    return -1;
}

static enum error_code refuse_asymmetry(const struct matrix *M, bool is_G, int lower, int upper,
                                        int column, struct error *error)
{
    char pointer[48], where[48] = "h";
    (void)snprintf(pointer, sizeof pointer, is_G ? "/G/%d/%d" : "/h/%d", upper, column);
    if (is_G)
        (void)snprintf(where, sizeof where, "column %d of G", column);
    return error_invalid(error, pointer,
                         "A semidefinite block in %s is not symmetric: row %d has %.9g, but its "
                         "mirror below the diagonal, row %d, has %.9g. Send both triangles alike, "
                         "or the lower one alone, column by column.",
                         where, upper, matrix_at(M, upper, column), lower,
                         matrix_at(M, lower, column));
}

static enum error_code check_mirrors(const struct qp_data *data, const struct matrix *M, bool is_G,
                                     const struct task *task)
{
    struct column_size *sizes = ARENA_ZEROED(task->arena, struct column_size, M->cols);
    TRY(arena_status(task->arena));
    for (int b = data->shape.second_order_count; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        measure_columns(M, block, false, sizes);
        for (int j = 0; j < block.order; j++)
            for (int i = j + 1; i < block.order; i++) {
                const int lower = block.sent + j * block.order + i;
                const int upper = block.sent + i * block.order + j;
                const int column =
                    first_difference(matrix_row(M, lower), matrix_row(M, upper), sizes);
                if (column >= 0)
                    return refuse_asymmetry(M, is_G, lower, upper, column, task->error);
            }
        if (b + 1 < data->block_count)
            measure_columns(M, block, true, sizes);
    }
    return ERR_NONE;
}

static int block_rows(const struct qp_data *data)
{
    const struct qp_block last = data->blocks[data->block_count - 1];
    return last.first + last.size;
}

/* For each row of B, the row of G that it is. */
static int *list_rows_read(const struct qp_data *data, struct arena *arena)
{
    int *rows = ARENA_NEW(arena, int, block_rows(data)), *next = rows;
    for (int b = 0; rows && b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        for (int i = 0; i < block.size && !block.order; i++)
            *next++ = block.sent + i;
        for (int j = 0; j < block.order; j++)
            for (int i = j; i < block.order; i++)
                *next++ = block.sent + j * block.order + i;
    }
    return rows;
}

enum error_code qp_split_rows(const struct qp_problem *problem, const struct task *task,
                              struct qp_data *data, struct matrix *linear)
{
    const struct matrix *G = &problem->G;
    *linear = *G;
    if (!problem->dims)
        return ERR_NONE;
    TRY(check_dims(problem->dims, G->rows, task->error));
    TRY(list_blocks(problem->dims, task->arena, data));
    if (data->block_count == 0)
        return ERR_NONE;
    linear->rows = problem->dims->linear;
    TRY(check_mirrors(data, G, true, task));
    data->rows_read = list_rows_read(data, task->arena);
    TRY(arena_status(task->arena));
    data->B = *G;
    if (block_rows(data) < G->rows)
        TRY(matrix_pick_rows(G, block_rows(data), data->rows_read, task->arena, &data->B));
    return matrix_compact(&data->B, task->arena, &data->B);
}

enum error_code qp_take_block_limits(struct qp_data *data, const struct task *task)
{
    if (data->block_count == 0)
        return ERR_NONE;
    for (int r = data->G.rows; r < data->sent_rows; r++)
        if (isinf(data->h[r])) {
            char pointer[32];
            (void)snprintf(pointer, sizeof pointer, "/h/%d", r);
            return error_invalid(task->error, pointer,
                                 "Row %d belongs to a second-order or semidefinite cone, where "
                                 "\"no bound\" means nothing. Give it a number below 1e20.",
                                 r);
        }
    TRY(check_mirrors(data, &(struct matrix){data->sent_rows, 1, .values = data->h}, false, task));
    double *c = ARENA_NEW(task->arena, double, data->B.rows);
    TRY(arena_status(task->arena));
    for (int r = 0; r < data->B.rows; r++)
        c[r] = data->h[data->rows_read[r]];
    data->c = c;
    return ERR_NONE;
}

void qp_join_rows(const struct qp_data *data, const double *by_row, double share, double *sent)
{
    vector_copy(data->G.rows, by_row, sent);
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        const double *from = by_row + qp_linear_rows(data) + block.first;
        double *M = sent + block.sent;
        const size_t k = block.order;
        if (!block.order)
            vector_copy(block.size, from, M);
        for (size_t j = 0; j < k; j++) {
            M[j * k + j] = *from++;
            for (size_t i = j + 1; i < k; i++)
                M[j * k + i] = M[i * k + j] = share * *from++;
        }
    }
}

void qp_spread_blocks(const struct qp_data *data, const double *by_block, double off_diagonal,
                      double *by_row)
{
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        double *own = by_row + block.first;
        vector_fill(block.size, by_block[b] * (block.order ? off_diagonal : 1), own);
        for (int length = block.order; length > 0; own += length--)
            *own = by_block[b];
    }
}
