/* With W = (D + rho I)^-1 and u = (Z'x, y), the system K (x, y) = (a, b) becomes
 *
 *     (diag(I, H + delta I) + ZE' W ZE) u = ZE' W a - (0, b),      x = W (a - ZE u). */
#include "core/kkt/lowrank.h"

#include "core/base/simd.h"
#include "core/linalg/dense_ldl.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

struct lowrank {
    struct matrix ZE, E;
    int rank;
    struct dense_ldl *ldl;
    double *minus_weight; /* -W */
    double *diagonal;
    double *folded; /* the upper triangle of ZE' W ZE, if ZE is sparse */
    double *by_column, *by_row;
};

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct lowrank *kkt = self;
    matrix_multiply_transposed(&kkt->ZE, x, kkt->by_column);
    vector_fill(kkt->E.rows, 0, kkt->by_column + kkt->rank);
    matrix_multiply(&kkt->ZE, kkt->by_column, out.Px);
    matrix_multiply_both(&kkt->E, x, y, out.Cx, out.Cty);
}

/* Adds weight times a row's outer product, two of its entries at a time to share the loads. */
INLINED void fold_row(struct row row, double weight, size_t order, double *restrict folded)
{
    int k = 0;
    for (; k + 1 < row.count; k += 2) {
        double *first = folded + row.index[k] * order, *second = folded + row.index[k + 1] * order;
        const double a = weight * row.values[k], b = weight * row.values[k + 1];
        first[row.index[k]] += a * row.values[k];
        for (int e = k + 1; e < row.count; e++) {
            const size_t column = row.index[e];
            const double value = row.values[e];
            first[column] += a * value;
            second[column] += b * value;
        }
    }
    if (k < row.count)
        folded[row.index[k] * (order + 1)] += weight * row.values[k] * row.values[k];
}

VECTORISED static void fold_sparse_rows(const struct lowrank *kkt)
{
    const struct matrix *ZE = &kkt->ZE;
    for (int j = 0; j < ZE->cols; j++)
        vector_fill(ZE->cols, 0, kkt->folded + (size_t)j * ZE->cols);
    for (int i = 0; i < ZE->rows; i++)
        if (kkt->minus_weight[i] < 0)
            fold_row(matrix_row(ZE, i), -kkt->minus_weight[i], ZE->cols, kkt->folded);
}

static void load_column(const void *context, int j, void *to, double *scratch)
{
    const struct lowrank *kkt = context;
    const int order = kkt->ZE.cols;
    double *column = to;
    (void)scratch;
    if (kkt->folded)
        vector_copy(order - j, kkt->folded + (size_t)j * order + j, column);
    else
        vector_fill(order - j, 0, column);
    column[0] += kkt->diagonal[j];
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    const struct lowrank *kkt = self;
    const int n = kkt->ZE.rows, order = kkt->ZE.cols;
    for (int i = 0; i < n; i++)
        kkt->minus_weight[i] = -1 / (weights->diagonal[i] + weights->rho);
    for (int j = 0; j < order; j++)
        kkt->diagonal[j] =
            j < kkt->rank ? 1 : weights->diagonal[n + j - kkt->rank] + weights->delta;
    if (kkt->folded)
        fold_sparse_rows(kkt);
    const struct dense_system system = {
        .order = order,
        .precision = &panel_float64,
        .least = kkt->diagonal,
        .load_column = load_column,
        .context = kkt,
        .B = {(double *)kkt->ZE.values, order, kkt->folded ? 0 : n, order},
        .minus_weight = kkt->minus_weight,
    };
    int repaired = 0;
    return dense_ldl_factor(kkt->ldl, &system, &repaired);
}

static void solve(void *self, double *v)
{
    const struct lowrank *kkt = self;
    const int n = kkt->ZE.rows;
    double *u = kkt->by_column;
    for (int i = 0; i < n; i++)
        kkt->by_row[i] = -kkt->minus_weight[i] * v[i];
    matrix_multiply_transposed(&kkt->ZE, kkt->by_row, u);
    vector_add(kkt->E.rows, -1, v + n, u + kkt->rank);
    dense_ldl_solve(kkt->ldl, u);
    matrix_multiply(&kkt->ZE, u, kkt->by_row);
    for (int i = 0; i < n; i++)
        v[i] = kkt->minus_weight[i] * (kkt->by_row[i] - v[i]);
    vector_copy(kkt->E.rows, u + kkt->rank, v + n);
}

enum error_code kkt_lowrank_create(const struct matrix *ZE, const struct matrix *E,
                                   const struct task *task, struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, NULL};
    struct arena *arena = task->arena;
    const int order = ZE->cols;
    const struct lowrank created = {
        .ZE = *ZE,
        .E = *E,
        .rank = order - E->rows,
        .minus_weight = ARENA_NEW(arena, double, ZE->rows),
        .diagonal = ARENA_NEW(arena, double, order),
        .folded = ZE->start ? ARENA_NEW(arena, double, (size_t)order *order) : NULL,
        .by_column = ARENA_NEW(arena, double, order),
        .by_row = ARENA_NEW(arena, double, ZE->rows),
    };
    struct lowrank *self = ARENA_COPY(arena, struct lowrank, &created, 1);
    TRY(arena_status(arena));
    const double per_row = (double)matrix_stored(ZE) / larger(ZE->rows, 1);
    *kkt = (struct kkt){&ops, self, ZE->rows, E->rows, .solves_per_factor = 1 + per_row / 8};
    return dense_ldl_create(order, &panel_float64, task, &self->ldl);
}
