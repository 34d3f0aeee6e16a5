#include "core/qp/congruence.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/balance.h"

enum { MOST_PASSES = 100 };

/* A block is left as it is unless its d differ by this factor. */
static const double NOTABLE = 64;

/* The balance is found once no column's scale moves by more. */
static const double SETTLED = 1.1;

/* Of a row or a column: the sum of its nonzeros' scaled magnitudes, and their number. */
struct load {
    double sum, count;
};

/* Rows: the data's, then q, then the roots of P's diagonal. The last column has the limits. */
struct leveller {
    const struct qp_data *data;
    const double *roots;
    double *row, *column; /* the scales */
    double *d;            /* for each block, from its first row of B on */
    struct load *loads;   /* by row or by column */
};

static struct row entries_of(const struct leveller *l, int r, double *limit)
{
    const struct qp_data *data = l->data;
    *limit = r < data->rows && isfinite(qp_row_upper(data, r)) ? qp_row_upper(data, r) : 0;
    return r < data->rows ? qp_row(data, r)
                          : (struct row){data->n, r == data->rows ? data->q : l->roots, NULL};
}

static void add_load(struct load *load, double entry, double scale)
{
    load->sum += fabs(entry) * scale;
    load->count += entry != 0;
}

/* An empty row or column keeps its scale. Returns the factor by which the scale moved. */
static double rescale(double *scale, double balanced)
{
    const double before = *scale;
    *scale = isnormal(balanced) ? clamp(balanced, 1e-90, 1e90) : before;
    return larger(*scale / before, before / *scale);
}

static double balance_columns(const struct leveller *l)
{
    const int n = l->data->n;
    double limit = 0, moved = 1;
    for (int j = 0; j <= n; j++)
        l->loads[j] = (struct load){0};
    for (int r = 0; r < l->data->rows + 2; r++) {
        const struct row row = entries_of(l, r, &limit);
        for (int k = 0; k < row.count; k++)
            add_load(&l->loads[row_column(row, k)], row.values[k], l->row[r]);
        add_load(&l->loads[n], limit, l->row[r]);
    }
    for (int j = 0; j <= n; j++)
        moved = larger(rescale(&l->column[j], l->loads[j].count / l->loads[j].sum), moved);
    return moved;
}

/* Each d_i in turn solves 2 a d^2 + b d = count, with a on the diagonal and b off it. */
static void balance_block(int order, const struct load *loads, double *d)
{
    for (int i = 0; i < order; i++) {
        const struct load own = loads[semidefinite_place(order, i, i)];
        double b = 0, count = own.count;
        for (int j = 0; j < order; j++) {
            const struct load load = loads[semidefinite_place(order, i, j)];
            b += j == i ? 0 : load.sum * d[j];
            count += load.count;
        }
        rescale(&d[i], 2 * count / (b + sqrt(b * b + 8 * own.sum * count)));
    }
}

static void balance_rows(const struct leveller *l)
{
    const struct qp_data *data = l->data;
    double limit = 0;
    for (int r = 0; r < data->rows + 2; r++) {
        const struct row row = entries_of(l, r, &limit);
        struct load load = {0};
        for (int k = 0; k < row.count; k++)
            add_load(&load, row.values[k], l->column[row_column(row, k)]);
        add_load(&load, limit, l->column[data->n]);
        l->loads[r] = load;
        if (load.count > 0)
            rescale(&l->row[r], load.count / load.sum);
    }
    for (int b = data->shape.second_order_count; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        const int first = qp_linear_rows(data) + block.first;
        balance_block(block.order, l->loads + first, l->d + block.first);
        semidefinite_outer(block.order, l->d + block.first, l->row + first);
    }
}

/* Makes d powers of two from one up, so that no entry underflows. False if they are all one. */
static bool round_block(int order, double *d)
{
    double least = INFINITY;
    for (int i = 0; i < order; i++)
        least = smaller(d[i], least);
    const bool notable = vector_largest(order, d) > NOTABLE * least;
    for (int i = 0; i < order; i++)
        d[i] = notable ? nearest_power_of_two(smaller(d[i] / least, 1e30)) : 1;
    return notable;
}

static enum error_code find_diagonals(const struct qp_data *data, const struct task *task,
                                      double *d)
{
    struct arena *arena = task->arena;
    const int n = data->n, rows = data->rows + 2;
    double *roots = ARENA_NEW(arena, double, n);
    const struct leveller l = {data,
                               roots,
                               ARENA_NEW(arena, double, rows),
                               ARENA_NEW(arena, double, n + 1),
                               d,
                               ARENA_NEW(arena, struct load, larger_int(rows, n + 1))};
    TRY(arena_status(arena));
    for (int j = 0; j < n; j++)
        roots[j] = sqrt(fabs(matrix_at(&data->P, j, j)));
    vector_fill(rows, 1, l.row);
    vector_fill(n + 1, 1, l.column);
    vector_fill(data->B.rows, 1, d);
    balance_columns(&l);
    int passes = 0;
    do
        balance_rows(&l);
    while (balance_columns(&l) > SETTLED && ++passes < MOST_PASSES && !task_poll(task));
    return ERR_NONE;
}

static enum error_code frame_from(const struct qp_data *data, const double *d, struct arena *arena,
                                  const struct qp_frame **frame)
{
    const struct qp_frame found = qp_frame_create(data, arena);
    *frame = ARENA_COPY(arena, struct qp_frame, &found, 1);
    TRY(arena_status(arena));
    vector_fill(data->B.rows, 1, found.factors);
    for (int b = data->shape.second_order_count; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        semidefinite_outer(block.order, d + block.first, found.factors + block.first);
    }
    return ERR_NONE;
}

enum error_code qp_find_congruence(const struct qp_data *data, const struct task *task,
                                   const struct qp_frame **frame)
{
    *frame = NULL;
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    double *d = ARENA_NEW(&scratch, double, data->B.rows);
    enum error_code code = find_diagonals(data, &in_scratch, d);
    bool notable = false;
    for (int b = data->shape.second_order_count; b < data->block_count && code == ERR_NONE; b++)
        notable |= round_block(data->blocks[b].order, d + data->blocks[b].first);
    if (notable)
        code = frame_from(data, d, task->arena, frame);
    arena_free(&scratch);
    return code;
}
