#include "core/qp/dual.h"

#include "core/linalg/product.h"
#include "core/linalg/triplets.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"

#include <string.h>

/* With fewer pivots than this, the Schur complement is small either way. */
enum { LEAST_PIVOTS = 50 };

/* Multipliers are numbered as they lie in memory: rows, then lb, then ub. */
static double limit_of(const struct qp_data *data, int c)
{
    if (c < data->rows)
        return qp_row_upper(data, c);
    c -= data->rows;
    return c < data->n ? -data->lb[c] : data->ub[c - data->n];
}

/* Returns how many there are. uses starts as zeros. */
static int choose_pivots(const struct qp_data *data, int *uses, int *pivot_row)
{
    int count = 0;
    for (int r = 0; r < data->B.rows; r++) {
        const struct row row = matrix_row(&data->B, r);
        for (int k = 0; k < row.count; k++)
            uses[row_column(row, k)] += row.values[k] != 0;
    }
    memset(pivot_row, -1, data->n * sizeof *pivot_row);
    for (int r = 0; r < data->B.rows; r++) {
        const struct row row = matrix_row(&data->B, r);
        int k = 0;
        while (k < row.count && (uses[row_column(row, k)] != 1 || row.values[k] == 0))
            k++;
        if (k < row.count)
            pivot_row[row_column(row, k)] = r;
        count += k < row.count;
    }
    return count;
}

enum error_code qp_find_pivots(const struct qp_data *data, struct arena *arena, int **pivot_row)
{
    *pivot_row = NULL;
    if (!data->shape.semidefinite_count || matrix_stored(&data->P) > 0)
        return ERR_NONE;
    int *uses = ARENA_ZEROED(arena, int, data->n), *rows = ARENA_NEW(arena, int, data->n);
    TRY(arena_status(arena));
    const int pivots = choose_pivots(data, uses, rows);
    const int first = data->blocks[data->shape.second_order_count].first;
    int multipliers = 0, in_matrices = 0;
    for (int c = 0; c < data->rows + 2 * data->n; c++)
        multipliers += !isinf(limit_of(data, c));
    for (int j = 0; j < data->n; j++)
        in_matrices += rows[j] >= first;
    if (in_matrices >= LEAST_PIVOTS && multipliers - pivots < 0.75 * in_matrices)
        *pivot_row = rows;
    return ERR_NONE;
}

/* The dual while it is built. */
struct builder {
    const struct qp_data *data;
    struct qp_dual *dual;
    struct matrix direct; /* for each variable: its entries, by the dual's variables */
    struct matrix T;      /* the blocks' multipliers are T w + t */
    double *t;
};

static int number_multipliers(const struct qp_data *data, const int *pivot_row, int *own)
{
    int count = 0;
    for (int j = 0; j < data->n; j++)
        if (pivot_row[j] >= 0)
            own[qp_linear_rows(data) + pivot_row[j]] = -1;
    for (int c = 0; c < data->rows + 2 * data->n; c++)
        own[c] = own[c] < 0 || isinf(limit_of(data, c)) ? -1 : count++;
    return larger_int(count, 1);
}

static enum error_code list_direct_entries(struct builder *b, struct arena *arena)
{
    const struct qp_data *data = b->data;
    const int *own = b->dual->own;
    struct triplet_list list;
    TRY(triplet_list_create(qp_linear_entries(data) + matrix_stored(&data->B) + 2 * (size_t)data->n,
                            arena, &list));
    for (int r = 0; r < data->rows; r++) {
        const struct row row = qp_row(data, r);
        for (int k = 0; k < row.count && own[r] >= 0; k++)
            if (row.values[k] != 0)
                triplet_list_add(&list, row_column(row, k), own[r], row.values[k]);
    }
    for (int c = 0; c < 2 * data->n; c++)
        if (own[data->rows + c] >= 0)
            triplet_list_add(&list, c % data->n, own[data->rows + c], c < data->n ? -1 : 1);
    return triplet_list_assemble(&list, data->n, b->dual->data.n, arena, &b->direct);
}

static void add_scaled_row(struct triplet_list *list, int i, struct row row, double factor)
{
    for (int k = 0; k < row.count; k++)
        triplet_list_add(list, i, row_column(row, k), factor * row.values[k]);
}

static enum error_code express_blocks(struct builder *b, struct arena *arena)
{
    const struct qp_data *data = b->data;
    const int *own = b->dual->own + qp_linear_rows(data);
    struct triplet_list list;
    b->t = ARENA_ZEROED(arena, double, data->B.rows);
    TRY(triplet_list_create(matrix_stored(&b->direct) + data->B.rows, arena, &list));
    for (int r = 0; r < data->B.rows; r++)
        if (own[r] >= 0)
            triplet_list_add(&list, r, own[r], 1);
    for (int j = 0; j < data->n; j++) {
        const int r = b->dual->pivot_row[j];
        if (r < 0)
            continue;
        const double factor = -1 / matrix_at(&data->B, r, j);
        add_scaled_row(&list, r, matrix_row(&b->direct, j), factor);
        b->t[r] = factor * data->q[j];
    }
    return triplet_list_assemble(&list, data->B.rows, b->dual->data.n, arena, &b->T);
}

/* One for each variable that is no pivot, in order. */
static enum error_code pose_equations(struct builder *b, struct arena *arena)
{
    const struct qp_data *data = b->data;
    const int *own = b->dual->own + qp_linear_rows(data), *pivot_row = b->dual->pivot_row;
    int *equation = ARENA_NEW(arena, int, data->n), count = 0;
    double *rhs = ARENA_NEW(arena, double, data->n);
    size_t most = matrix_stored(&b->direct);
    struct triplet_list list;
    for (int r = 0; r < data->B.rows; r++)
        most += own[r] < 0
                    ? (size_t)matrix_row(&b->T, r).count * (matrix_row(&data->B, r).count - 1)
                    : 0;
    TRY(triplet_list_create(most, arena, &list));
    for (int j = 0; j < data->n; j++)
        if (pivot_row[j] < 0) {
            add_scaled_row(&list, count, matrix_row(&b->direct, j), 1);
            rhs[count] = -data->q[j];
            equation[j] = count++;
        }
    for (int r = 0; r < data->B.rows; r++) {
        const struct row row = matrix_row(&data->B, r);
        for (int k = 0; k < row.count && own[r] < 0; k++) {
            const int j = row_column(row, k);
            if (pivot_row[j] >= 0 || row.values[k] == 0)
                continue;
            add_scaled_row(&list, equation[j], matrix_row(&b->T, r), row.values[k]);
            rhs[equation[j]] -= row.values[k] * b->t[r];
        }
    }
    struct qp_data *posed = &b->dual->data;
    posed->b = rhs;
    posed->rows = count + data->B.rows;
    TRY(triplet_list_assemble(&list, count, posed->n, arena, &posed->A));
    return matrix_compact(&posed->A, arena, &posed->A);
}

static enum error_code pose_objective(struct builder *b, struct arena *arena)
{
    const struct qp_data *data = b->data;
    struct qp_data *posed = &b->dual->data;
    const int n = posed->n, linear = qp_linear_rows(data);
    double *q = ARENA_NEW(arena, double, n);
    double *lb = ARENA_ZEROED(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    posed->P = matrix_of_zeros(n, n, arena);
    posed->G = matrix_of_zeros(0, n, arena);
    TRY(arena_status(arena));
    matrix_multiply_transposed(&b->T, data->c, q);
    b->dual->constant = vector_dot(data->B.rows, data->c, b->t);
    vector_fill(n, INFINITY, ub);
    for (int c = 0; c < data->rows + 2 * data->n; c++) {
        const int w = b->dual->own[c];
        if (w >= 0 && (c < linear || c >= data->rows))
            q[w] += limit_of(data, c);
        if (w >= 0 && c >= data->G.rows && c < data->rows)
            lb[w] = -INFINITY;
    }
    posed->q = posed->h = q;
    posed->lb = lb;
    posed->ub = ub;
    return ERR_NONE;
}

/* The cones hold the entries of Z, which off a diagonal are half of the multipliers. */
static enum error_code pose_blocks(struct builder *b, struct arena *arena)
{
    const struct qp_data *data = b->data;
    double *ones = ARENA_NEW(arena, double, data->block_count);
    double *halving = ARENA_NEW(arena, double, data->B.rows), *values = (double *)b->T.values;
    TRY(arena_status(arena));
    vector_fill(data->block_count, 1, ones);
    qp_spread_blocks(data, ones, 0.5, halving);
    for (int r = 0; r < data->B.rows; r++) {
        vector_scale(matrix_row(&b->T, r).count, -halving[r], values + b->T.start[r]);
        b->t[r] *= halving[r];
    }
    b->dual->halving = halving;
    b->dual->data.c = b->t;
    return matrix_compact(&b->T, arena, &b->dual->data.B);
}

enum error_code qp_dualise(const struct qp_data *data, const int *pivot_row, struct arena *arena,
                           struct qp_dual *dual)
{
    int *own = ARENA_ZEROED(arena, int, (size_t)data->rows + 2 * (size_t)data->n);
    TRY(arena_status(arena));
    *dual = (struct qp_dual){.data = {.n = number_multipliers(data, pivot_row, own),
                                      .block_count = data->block_count,
                                      .blocks = data->blocks,
                                      .shape = data->shape},
                             .pivot_row = pivot_row,
                             .own = own};
    struct builder builder = {.data = data, .dual = dual};
    TRY(list_direct_entries(&builder, arena));
    TRY(express_blocks(&builder, arena));
    TRY(pose_equations(&builder, arena));
    TRY(pose_objective(&builder, arena));
    return pose_blocks(&builder, arena);
}

void qp_undualise(const struct qp_data *data, const struct qp_dual *dual,
                  const struct qp_answer *from, const double *slack, struct qp_answer *answer)
{
    const double *y = from->multipliers.y, *block_multipliers = y + dual->data.A.rows;
    double *z = answer->multipliers.z, *x = answer->x;
    for (int c = 0; c < data->rows + 2 * data->n; c++)
        z[c] = dual->own[c] < 0 ? 0 : from->x[dual->own[c]];
    for (int r = 0; r < data->B.rows; r++)
        z[qp_linear_rows(data) + r] = slack[r] / dual->halving[r];
    for (int j = 0; j < data->n; j++)
        x[j] = dual->pivot_row[j] < 0 ? 0 - *y++ : 0;
    for (int j = 0; j < data->n; j++) {
        const int r = dual->pivot_row[j];
        if (r >= 0)
            x[j] = (data->c[r] - dual->halving[r] * block_multipliers[r] -
                    row_dot(matrix_row(&data->B, r), x)) /
                   matrix_at(&data->B, r, j);
    }
}
