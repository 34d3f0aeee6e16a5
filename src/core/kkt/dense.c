/* Each factorisation sorts the unknowns afresh. Pinned ones drop out. A row with slack is folded
 * into the variables' block as c c' / (H + delta). Equalities, and rows that are nearly so, stay as
 * rows, which the factorisation turns into their Schur complement:
 *
 *     [ P + D + rho I + F' (H + delta)^-1 F      E'     ]
 *     [                  E                    -delta I  ]
 *
 * Large systems are factored in float32 until that proves too coarse. */
#include "core/kkt/dense.h"

#include "core/linalg/dense_ldl.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

enum { FLOAT32_FROM = 100 }; /* variables */

static const double NEARLY_EQUALITY = 1e-5; /* a row's H */

struct dense_kkt {
    struct matrix P, C;
    struct matrix Ct; /* only if C is sparse */
    const struct panel_ops *precision;
    struct dense_ldl *ldl;
    int most_kept;

    struct kkt_weights weights;
    int free_count, kept_count, folded_count;
    int *free, *kept; /* variables and rows in the factored system */
    double *fold;     /* 1 / (H + delta) on the rows that are neither kept nor pinned, else zero */
    void *F;          /* the folded rows of a dense C, on the free variables */
    double *minus_weight, *least;
    double *packed;
};

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct dense_kkt *kkt = self;
    matrix_multiply_symmetric(&kkt->P, x, out.Px);
    matrix_multiply_both(&kkt->C, x, y, out.Cx, out.Cty);
}

/* Stores the entries of a full row that belong to the free variables from the first-th on. */
static void store_free(const struct dense_kkt *kkt, const double *row, int first, void *to)
{
    if (kkt->free_count == kkt->P.rows)
        kkt->precision->store(kkt->free_count - first, row + first, NULL, to);
    else
        kkt->precision->store(kkt->free_count - first, row, kkt->free + first, to);
}

/* Row j of P, plus the folded rows if C is sparse; right from column j on. */
static const double *variable_row(const struct dense_kkt *kkt, int j, double *scratch)
{
    const struct row row = matrix_row(&kkt->P, j);
    const struct row users = kkt->C.start ? matrix_row(&kkt->Ct, j) : (struct row){0};
    const int rest = kkt->P.rows - j;
    if (!row.index && users.count == 0)
        return row.values;
    if (row.index) {
        vector_fill(kkt->P.rows, 0, scratch);
        row_add(row, 1, scratch);
    } else {
        vector_fill(j, 0, scratch);
        vector_copy(rest, row.values + j, scratch + j);
    }
    for (int k = 0; k < users.count; k++)
        if (kkt->fold[row_column(users, k)] > 0)
            row_add(matrix_row(&kkt->C, row_column(users, k)),
                    kkt->fold[row_column(users, k)] * users.values[k], scratch);
    return scratch;
}

static void load_column(const void *context, int column, void *to, double *scratch)
{
    const struct dense_kkt *kkt = context;
    const struct panel_ops *precision = kkt->precision;
    const double *diagonal = kkt->weights.diagonal;
    if (column >= kkt->free_count) {
        const int below = kkt->free_count + kkt->kept_count - column;
        vector_fill(below, 0, scratch);
        scratch[0] =
            kkt->least[column] - diagonal[kkt->P.rows + kkt->kept[column - kkt->free_count]];
        precision->store(below, scratch, NULL, to);
        return;
    }
    const int j = kkt->free[column];
    const double *row = variable_row(kkt, j, scratch);
    const double pivot = row[j] + diagonal[j] + kkt->weights.rho;
    store_free(kkt, row, column, to);
    precision->store(1, &pivot, NULL, to);
    for (int k = 0; k < kkt->kept_count; k++)
        scratch[k] = kkt->C.start ? matrix_at(&kkt->C, kkt->kept[k], j)
                                  : kkt->C.values[(size_t)kkt->kept[k] * kkt->C.cols + j];
    precision->store(kkt->kept_count, scratch, NULL,
                     (char *)to + (kkt->free_count - column) * precision->entry_size);
}

static void sort_unknowns(struct dense_kkt *kkt)
{
    const int n = kkt->P.rows;
    const double *diagonal = kkt->weights.diagonal;
    kkt->free_count = kkt->kept_count = 0;
    for (int j = 0; j < n; j++)
        if (diagonal[j] < INFINITY) {
            kkt->least[kkt->free_count] = kkt->weights.rho;
            kkt->free[kkt->free_count++] = j;
        }
    for (int i = 0; i < kkt->C.rows; i++) {
        const bool keep = diagonal[n + i] <= NEARLY_EQUALITY && kkt->kept_count < kkt->most_kept;
        kkt->fold[i] = keep ? 0 : 1 / (diagonal[n + i] + kkt->weights.delta);
        if (keep) {
            kkt->least[kkt->free_count + kkt->kept_count] = -kkt->weights.delta;
            kkt->kept[kkt->kept_count++] = i;
        }
    }
}

static void gather_folded_rows(struct dense_kkt *kkt)
{
    const size_t row_bytes = kkt->free_count * kkt->precision->entry_size;
    kkt->folded_count = 0;
    for (int i = 0; i < kkt->C.rows && !kkt->C.start; i++)
        if (kkt->fold[i] > 0) {
            store_free(kkt, matrix_row(&kkt->C, i).values, 0,
                       (char *)kkt->F + kkt->folded_count * row_bytes);
            kkt->minus_weight[kkt->folded_count++] = -kkt->fold[i];
        }
}

static bool sharpen(void *self)
{
    return panel_sharpen(&((struct dense_kkt *)self)->precision);
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct dense_kkt *kkt = self;
    kkt->weights = *weights;
    sort_unknowns(kkt);
    int repaired = 0;
    do {
        gather_folded_rows(kkt);
        const struct dense_system system = {
            .order = kkt->free_count + kkt->kept_count,
            .precision = kkt->precision,
            .least = kkt->least,
            .load_column = load_column,
            .context = kkt,
            .B = {kkt->F, kkt->free_count, kkt->folded_count, kkt->free_count},
            .minus_weight = kkt->minus_weight,
            .gives_up = kkt->precision != &panel_float64,
        };
        TRY(dense_ldl_factor(kkt->ldl, &system, &repaired));
    } while (repaired && sharpen(kkt));
    return ERR_NONE;
}

/* With (a, b) on the right, a folded row has y = fold (c'x - b), which moves c fold b into a. */
static void solve(void *self, double *v)
{
    const struct dense_kkt *kkt = self;
    const int n = kkt->P.rows, m = kkt->C.rows, free_count = kkt->free_count;
    double *b = v + n;
    for (int i = 0; i < m; i++)
        if (kkt->fold[i] > 0)
            row_add(matrix_row(&kkt->C, i), kkt->fold[i] * b[i], v);
    for (int k = 0; k < free_count; k++)
        kkt->packed[k] = v[kkt->free[k]];
    for (int k = 0; k < kkt->kept_count; k++)
        kkt->packed[free_count + k] = b[kkt->kept[k]];
    dense_ldl_solve(kkt->ldl, kkt->packed);
    vector_fill(n, 0, v);
    for (int k = 0; k < free_count; k++)
        v[kkt->free[k]] = kkt->packed[k];
    for (int i = 0; i < m; i++)
        b[i] = kkt->fold[i] > 0 ? kkt->fold[i] * (row_dot(matrix_row(&kkt->C, i), v) - b[i]) : 0;
    for (int k = 0; k < kkt->kept_count; k++)
        b[kkt->kept[k]] = kkt->packed[free_count + k];
}

enum error_code kkt_dense_create(const struct matrix *P, const struct matrix *C,
                                 const struct task *task, struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, sharpen};
    struct arena *arena = task->arena;
    const int n = P->rows, m = C->rows, most_kept = smaller_int(m, n), order = n + most_kept;
    const struct dense_kkt created = {
        .P = *P,
        .C = *C,
        .precision = n >= FLOAT32_FROM ? &panel_float32 : &panel_float64,
        .most_kept = most_kept,
        .free = ARENA_NEW(arena, int, n),
        .kept = ARENA_NEW(arena, int, most_kept),
        .fold = ARENA_NEW(arena, double, m),
        .F = ARENA_NEW(arena, double, C->start ? 0 : matrix_stored(C) + PANEL_OVERREAD),
        .minus_weight = ARENA_NEW(arena, double, m),
        .least = ARENA_NEW(arena, double, order),
        .packed = ARENA_NEW(arena, double, order),
    };
    struct dense_kkt *self = ARENA_COPY(arena, struct dense_kkt, &created, 1);
    TRY(arena_status(arena));
    if (C->start)
        TRY(matrix_transpose(C, arena, &self->Ct));
    *kkt = (struct kkt){&ops, self, n, m, .solves_per_factor = 1 + n / 40.0};
    return dense_ldl_create(order, &panel_float64, task, &self->ldl);
}
