/* With w = 1 / (D + rho), eliminating x leaves a system of the block's size,
 *
 *     (I + B diag(w) B') W y = B diag(w) r_x - W^-T r_y,    B = W^-T C.
 *
 * W^-T maps u u' to (Fu)(Fu)', so B is the C of differences multiplied by F. */
#include "core/kkt/schur.h"

#include "core/kkt/lift.h"
#include "core/linalg/dense_ldl.h"
#include "core/linalg/vector.h"

#include <cblas.h>

enum { FLOAT32_FROM = 200 }; /* rows of the block */

struct schur {
    struct triplet_columns given, scaled;
    const struct task *task;
    struct nt *cone;
    int size; /* of the block */
    const struct panel_ops *precision;
    double *minus_weight;
    void *lifted;
    double *ones; /* no pivot of I + B diag(w) B' is smaller */
    struct dense_ldl *ldl;
    double *by_difference, *square, *packed; /* workspace */
};

VECTORISED static void weigh_differences(struct triplet_columns c, const double *x,
                                         double *restrict out)
{
    const size_t d = c.order;
    for (size_t t = 0; t < (size_t)c.count; t++)
        for (size_t a = 2 * t * d; a < (2 * t + 1) * d; a++) {
            out[a] = x[t] * c.differences[a];
            out[a + d] = -x[t] * c.differences[a + d];
        }
}

/* out = the sum of x_t times column t. */
static void combine(const struct schur *schur, struct triplet_columns c, const double *x,
                    double *out)
{
    weigh_differences(c, x, schur->by_difference);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, c.order, c.order, 2 * c.count, 1,
                schur->by_difference, c.order, c.differences, c.order, 0, schur->square, c.order);
    semidefinite_pack(c.order, schur->square, out);
    vector_add(schur->size, x[c.count], c.last, out);
}

/* out_t = the product of column t and y. */
VECTORISED static void measure(const struct schur *schur, struct triplet_columns c, const double *y,
                               double *restrict out)
{
    const size_t d = c.order;
    const double *products = schur->by_difference;
    semidefinite_unpack(c.order, y, schur->square);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, c.order, 2 * c.count, c.order, 1,
                schur->square, c.order, c.differences, c.order, 0, schur->by_difference, c.order);
    for (size_t t = 0; t < (size_t)c.count; t++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t a = 2 * t * d; a < (2 * t + 1) * d; a++)
            sum += products[a] * c.differences[a] - products[a + d] * c.differences[a + d];
        out[t] = sum;
    }
    out[c.count] = vector_dot(schur->size, c.last, y);
}

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct schur *schur = self;
    vector_fill(schur->given.count + 1, 0, out.Px);
    combine(schur, schur->given, x, out.Cx);
    measure(schur, schur->given, y, out.Cty);
}

static void load_column(const void *context, int j, void *to, double *scratch)
{
    const struct schur *schur = context;
    vector_fill(schur->size - j, 0, scratch);
    scratch[0] = 1;
    schur->precision->store(schur->size - j, scratch, NULL, to);
}

static bool sharpen(void *self)
{
    return panel_sharpen(&((struct schur *)self)->precision);
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct schur *schur = self;
    const struct triplet_columns given = schur->given, scaled = schur->scaled;
    schur->cone = weights->cone->semidefinite[0].nt;
    for (int t = 0; t <= given.count; t++)
        schur->minus_weight[t] = -1 / (weights->diagonal[t] + weights->rho);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, given.order, 2 * given.count,
                given.order, 1, nt_primal_factor(schur->cone), given.order, given.differences,
                given.order, 0, (double *)scaled.differences, given.order);
    nt_scale_primal(schur->cone, given.last, (double *)scaled.last);
    int repaired = 0;
    do {
        const struct panel_ops *precision = schur->precision;
        lift_differences(given.order, given.count, scaled.differences, precision, schur->task,
                         schur->lifted);
        precision->store(schur->size, scaled.last, NULL,
                         (char *)schur->lifted +
                             (size_t)given.count * schur->size * precision->entry_size);
        const struct dense_system system = {
            schur->size,
            precision,
            schur->ones,
            load_column,
            schur,
            {schur->lifted, schur->size, given.count + 1, schur->size},
            schur->minus_weight,
            precision != &panel_float64};
        TRY(dense_ldl_factor(schur->ldl, &system, &repaired));
    } while (repaired && sharpen(schur));
    return ERR_NONE;
}

static void solve(void *self, double *v)
{
    const struct schur *schur = self;
    const int columns = schur->given.count + 1;
    double *y = v + columns, *products = schur->packed + schur->size;
    for (int t = 0; t < columns; t++)
        v[t] *= -schur->minus_weight[t];
    combine(schur, schur->scaled, v, schur->packed);
    nt_scale_primal(schur->cone, y, y);
    for (int a = 0; a < schur->size; a++)
        y[a] = schur->packed[a] - y[a];
    dense_ldl_solve(schur->ldl, y);
    measure(schur, schur->scaled, y, products);
    for (int t = 0; t < columns; t++)
        v[t] += schur->minus_weight[t] * products[t];
    nt_unscale_dual(schur->cone, y, y);
}

enum error_code kkt_schur_create(struct triplet_columns columns, const struct task *task,
                                 struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, sharpen};
    struct arena *arena = task->arena;
    const size_t size = semidefinite_size(columns.order), count = columns.count,
                 entries = 2 * count * columns.order;
    const struct schur schur = {
        .given = columns,
        .scaled = {columns.order, columns.count, ARENA_NEW(arena, double, entries),
                   ARENA_NEW(arena, double, size)},
        .task = task,
        .size = (int)size,
        .precision = size >= FLOAT32_FROM ? &panel_float32 : &panel_float64,
        .minus_weight = ARENA_NEW(arena, double, count + 1),
        .lifted = ARENA_NEW(arena, double, (count + 1) * size + PANEL_OVERREAD),
        .ones = ARENA_NEW(arena, double, size),
        .by_difference = ARENA_NEW(arena, double, entries),
        .square = ARENA_NEW(arena, double, (size_t)columns.order *columns.order),
        .packed = ARENA_NEW(arena, double, size + count + 1),
    };
    struct schur *self = ARENA_COPY(arena, struct schur, &schur, 1);
    TRY(arena_status(arena));
    vector_fill(self->size, 1, self->ones);
    *kkt = (struct kkt){&ops, self, columns.count + 1, self->size,
                        .solves_per_factor = 1 + self->size / 50.0};
    return dense_ldl_create(self->size, &panel_float64, task, &self->ldl);
}
