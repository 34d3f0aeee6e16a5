/* The scaling follows Todd, Toh and Tutuncu (1998). With Cholesky factors S = Ls Ls', Z = Lz Lz'
 * and the singular value decomposition Lz' Ls = U diag(lambda) V',
 *
 *     R = Ls V diag(lambda)^-1/2,    R^-1 = diag(lambda)^-1/2 U' Lz',
 *
 * and W maps Z to R' Z R. No matrix is inverted. */
#include "core/cone/nt.h"

#include "core/cone/semidefinite.h"
#include "core/linalg/eigen.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

struct nt {
    int order;
    double *R, *inverse_R, *lambda;
    double *first, *second, *product; /* matrices to work in */
    double *eigenvalues;
    struct eigen *eigen;
    struct svd *svd;
};

struct nt *nt_create(int order, struct arena *arena)
{
    const size_t entries = (size_t)order * order;
    const struct nt cone = {
        .order = order,
        .R = ARENA_ZEROED(arena, double, entries),
        .inverse_R = ARENA_ZEROED(arena, double, entries),
        .lambda = ARENA_NEW(arena, double, order),
        .first = ARENA_NEW(arena, double, entries),
        .second = ARENA_NEW(arena, double, entries),
        .product = ARENA_NEW(arena, double, entries),
        .eigenvalues = ARENA_NEW(arena, double, order),
        .eigen = eigen_create(order, arena),
        .svd = svd_create(order, order, arena),
    };
    if (arena_status(arena) != ERR_NONE)
        return NULL;
    for (size_t i = 0; i < (size_t)order; i++)
        cone.R[i * order + i] = cone.inverse_R[i * order + i] = cone.lambda[i] = 1;
    return ARENA_COPY(arena, struct nt, &cone, 1);
}

static void multiply(int k, CBLAS_TRANSPOSE left_form, const double *left,
                     CBLAS_TRANSPOSE right_form, const double *right, double *out)
{
    cblas_dgemm(CblasColMajor, left_form, right_form, k, k, k, 1, left, k, right, k, 0, out, k);
}

/* M = F M F', or F' M F if F is to be transposed. */
static void congruence(struct nt *cone, CBLAS_TRANSPOSE form, const double *F, double *M)
{
    multiply(cone->order, form, F, CblasNoTrans, M, cone->product);
    multiply(cone->order, CblasNoTrans, cone->product,
             form == CblasTrans ? CblasNoTrans : CblasTrans, F, M);
}

/* M = W^-T v */
static void scaled_primal(struct nt *cone, const double *v, double *M)
{
    semidefinite_unpack(cone->order, v, M);
    congruence(cone, CblasNoTrans, cone->inverse_R, M);
}

/* M = W v */
static void scaled_dual(struct nt *cone, const double *v, double *M)
{
    semidefinite_unpack(cone->order, v, M);
    congruence(cone, CblasTrans, cone->R, M);
}

/* v = W' M, which destroys M. */
static void unscaled_primal(struct nt *cone, double *M, double *v)
{
    congruence(cone, CblasNoTrans, cone->R, M);
    semidefinite_pack(cone->order, M, v);
}

/* Destroys M. A matrix without eigenvalues counts as infinitely far outside the cone. */
static double least_eigenvalue(struct nt *cone, double *M)
{
    if (!eigen_values(cone->eigen, M, cone->eigenvalues))
        return -INFINITY;
    return cone->eigenvalues[0];
}

double nt_margin(struct nt *cone, const double *v)
{
    semidefinite_unpack(cone->order, v, cone->first);
    return least_eigenvalue(cone, cone->first);
}

/* The lower Cholesky factor of v, with zeros above it. OpenBLAS lets NaN through. */
static bool lower_factor(int order, const double *v, double *L)
{
    semidefinite_unpack(order, v, L);
    for (size_t j = 1; j < (size_t)order; j++)
        for (size_t i = 0; i < j; i++)
            L[j * order + i] = 0;
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, L, order) == 0;
}

bool nt_scale(struct nt *cone, const double *s, const double *z)
{
    const int k = cone->order;
    double *Ls = cone->first;
    double *Lz = cone->second;
    double *U = cone->R;
    double *Vt = cone->inverse_R;
    if (!lower_factor(k, s, Ls) || !lower_factor(k, z, Lz))
        return false;
    multiply(k, CblasTrans, Lz, CblasNoTrans, Ls, cone->product);
    if (!svd_decompose(cone->svd, cone->product, U, cone->lambda, Vt) || !(cone->lambda[k - 1] > 0))
        return false;
    multiply(k, CblasNoTrans, Ls, CblasTrans, Vt, cone->product);
    multiply(k, CblasTrans, U, CblasTrans, Lz, cone->inverse_R);
    for (size_t j = 0; j < (size_t)k; j++) {
        const double factor = 1 / sqrt(cone->lambda[j]);
        for (size_t i = 0; i < (size_t)k; i++) {
            cone->R[j * k + i] = factor * cone->product[j * k + i];
            cone->inverse_R[i * k + j] *= factor;
        }
    }
    return true;
}

void nt_aim(struct nt *cone, const double *ds, const double *dz, double target, double *shift)
{
    const size_t k = cone->order;
    const double *lambda = cone->lambda;
    const double *cross = cone->product;
    double *M = cone->first;
    if (ds) {
        scaled_primal(cone, ds, cone->first);
        scaled_dual(cone, dz, cone->second);
        multiply(cone->order, CblasNoTrans, cone->first, CblasNoTrans, cone->second, cone->product);
    }
    /* A o B = (AB + BA) / 2, so lambda \ V has the entries 2 V_ij / (lambda_i + lambda_j). */
    for (size_t j = 0; j < k; j++) {
        for (size_t i = 0; i < k; i++)
            M[j * k + i] = ds ? (cross[j * k + i] + cross[i * k + j]) / (lambda[i] + lambda[j]) : 0;
        M[j * k + j] += lambda[j] - target / lambda[j];
    }
    unscaled_primal(cone, M, shift);
}

/* The largest alpha that keeps diag(lambda) + alpha M in the cone. Destroys M. */
static double step_limit(struct nt *cone, double *M)
{
    const size_t k = cone->order;
    for (size_t j = 0; j < k; j++)
        for (size_t i = j; i < k; i++)
            M[j * k + i] /= sqrt(cone->lambda[i] * cone->lambda[j]);
    const double least = least_eigenvalue(cone, M);
    return least < 0 ? -1 / least : INFINITY;
}

double nt_primal_limit(struct nt *cone, const double *ds)
{
    scaled_primal(cone, ds, cone->first);
    return step_limit(cone, cone->first);
}

double nt_dual_limit(struct nt *cone, const double *dz)
{
    scaled_dual(cone, dz, cone->first);
    return step_limit(cone, cone->first);
}

void nt_mul_H(struct nt *cone, const double *v, double *out)
{
    scaled_dual(cone, v, cone->first);
    unscaled_primal(cone, cone->first, out);
}

void nt_scale_primal(struct nt *cone, const double *v, double *out)
{
    scaled_primal(cone, v, cone->first);
    semidefinite_pack(cone->order, cone->first, out);
}

void nt_unscale_dual(struct nt *cone, const double *v, double *out)
{
    semidefinite_unpack(cone->order, v, cone->first);
    congruence(cone, CblasTrans, cone->inverse_R, cone->first);
    semidefinite_pack(cone->order, cone->first, out);
}

const double *nt_primal_factor(const struct nt *cone)
{
    return cone->inverse_R;
}
