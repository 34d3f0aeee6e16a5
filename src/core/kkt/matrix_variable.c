/* Eliminating y = -H^-1 (x + r_y) leaves (P + rho I + H^-1) x = r_x - H^-1 r_y. With M = F'F, H^-1
 * maps V to M V M, so its entries are sums of two products of M's. */
#include "core/kkt/matrix_variable.h"

#include "core/linalg/dense_ldl.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <cblas.h>

enum { FLOAT32_FROM = 200 };

struct matrix_variable {
    int order;
    struct matrix P;
    struct nt *cone;
    const struct panel_ops *precision;
    double rho;
    double *M, *least, *work;
    struct dense_ldl *ldl;
};

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct matrix_variable *kkt = self;
    matrix_multiply_symmetric(&kkt->P, x, out.Px);
    for (int a = 0; a < kkt->P.rows; a++) {
        out.Cx[a] = -x[a];
        out.Cty[a] = -y[a];
    }
}

VECTORISED static void load_column(const void *context, int column, void *to, double *scratch)
{
    const struct matrix_variable *kkt = context;
    const int d = kkt->order;
    int j = 0, i = column; /* the column stands for entry (i, j) */
    for (; i >= d; j++)
        i -= d - j - 1;
    const double *Mi = kkt->M + (size_t)i * d, *Mj = kkt->M + (size_t)j * d,
                 own = i == j ? M_SQRT1_2 : 1;
    double *entry = scratch;
    for (int l = j; l < d; entry += d - (l == j ? i : l), l++) {
        const int first = l == j ? i : l;
        const double a = own * Mi[l], b = own * Mj[l];
#pragma omp simd
        for (int k = first; k < d; k++)
            entry[k - first] = a * Mj[k] + b * Mi[k];
        entry[0] *= first == l ? M_SQRT1_2 : 1;
    }
    vector_add(kkt->P.rows - column, 1, matrix_row(&kkt->P, column).values + column, scratch);
    scratch[0] += kkt->rho;
    kkt->precision->store(kkt->P.rows - column, scratch, NULL, to);
}

static bool sharpen(void *self)
{
    return panel_sharpen(&((struct matrix_variable *)self)->precision);
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct matrix_variable *kkt = self;
    const int d = kkt->order;
    kkt->cone = weights->cone->semidefinite[0].nt;
    kkt->rho = weights->rho;
    const double *F = nt_primal_factor(kkt->cone);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, d, d, d, 1, F, d, F, d, 0, kkt->M, d);
    vector_fill(kkt->P.rows, weights->rho, kkt->least);
    int repaired = 0;
    do {
        const struct dense_system system = {
            kkt->P.rows, kkt->precision,
            kkt->least,  load_column,
            kkt,         .gives_up = kkt->precision != &panel_float64};
        TRY(dense_ldl_factor(kkt->ldl, &system, &repaired));
    } while (repaired && sharpen(kkt));
    return ERR_NONE;
}

static void solve(void *self, double *v)
{
    const struct matrix_variable *kkt = self;
    const int size = kkt->P.rows;
    double *y = v + size;
    nt_scale_primal(kkt->cone, y, kkt->work);
    nt_unscale_dual(kkt->cone, kkt->work, kkt->work);
    vector_add(size, -1, kkt->work, v);
    dense_ldl_solve(kkt->ldl, v);
    vector_add(size, 1, v, y);
    vector_scale(size, -1, y);
    nt_scale_primal(kkt->cone, y, y);
    nt_unscale_dual(kkt->cone, y, y);
}

enum error_code kkt_matrix_variable_create(int order, const struct matrix *P,
                                           const struct task *task, struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, sharpen};
    struct arena *arena = task->arena;
    const struct matrix_variable created = {
        .order = order,
        .P = *P,
        .precision = P->rows >= FLOAT32_FROM ? &panel_float32 : &panel_float64,
        .M = ARENA_NEW(arena, double, (size_t)order *order),
        .least = ARENA_NEW(arena, double, P->rows),
        .work = ARENA_NEW(arena, double, P->rows),
    };
    struct matrix_variable *self = ARENA_COPY(arena, struct matrix_variable, &created, 1);
    TRY(arena_status(arena));
    *kkt = (struct kkt){&ops, self, P->rows, P->rows, .solves_per_factor = 1};
    return dense_ldl_create(P->rows, &panel_float64, task, &self->ldl);
}
