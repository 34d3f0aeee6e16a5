#include "core/svm/samples.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { HIGHEST_DEGREE = 100, BLAS_FROM = 40, MOST_FEATURES_PER_NONZERO = 32, MOST_TILED = 2048 };

enum error_code kernel_check(const struct svm_kernel *kernel, const char *prefix,
                             struct error *error)
{
    const bool bad_gamma = !(kernel->gamma > 0 && isfinite(kernel->gamma));
    char pointer[sizeof error->pointer];
    (void)snprintf(pointer, sizeof pointer, "%s/%s", prefix, bad_gamma ? "gamma" : "degree");
    if (bad_gamma)
        return error_invalid(error, pointer, "gamma is %g; give a positive number.", kernel->gamma);
    if (kernel->degree < 0 || kernel->degree > HIGHEST_DEGREE)
        return error_invalid(error, pointer, "degree is %d; give a whole number from 0 to %d.",
                             kernel->degree, HIGHEST_DEGREE);
    return ERR_NONE;
}

bool kernel_is_convex(const struct svm_kernel *kernel)
{
    return kernel->kind != SVM_SIGMOID &&
           !(kernel->kind == SVM_POLY && kernel->degree > 1 && kernel->coef0 < 0);
}

static double nonzeros_per_row(const struct matrix *X)
{
    return (double)matrix_stored(X) / larger(X->rows, 1);
}

static enum layout layout_for(const struct matrix *X, enum svm_kernel_kind kind)
{
    if (!X->start)
        return X->cols >= BLAS_FROM ? LAYOUT_ROWS
               : kind == SVM_RBF    ? LAYOUT_DIFFERENCES
                                    : LAYOUT_TILES;
    const bool narrow =
        X->cols <= smaller(MOST_FEATURES_PER_NONZERO * (nonzeros_per_row(X) + 1), MOST_TILED);
    return narrow ? LAYOUT_TILES : LAYOUT_POSTINGS;
}

VECTORISED static double centred_norm(struct row row, const double *centre)
{
    if (!centre)
        return vector_dot(row.count, row.values, row.values);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int a = 0; a < row.count; a++)
        sum += (row.values[a] - centre[a]) * (row.values[a] - centre[a]);
    return sum;
}

enum error_code samples_create(const struct matrix *X, const struct svm_kernel *kernel,
                               bool centre_linear, struct arena *arena, struct samples *samples)
{
    *samples = (struct samples){.kernel = *kernel, .X = *X, .layout = LAYOUT_GIVEN};
    if (kernel->kind == SVM_PRECOMPUTED)
        return matrix_to_dense(X, arena, &samples->X);
    TRY(matrix_compact(X, arena, &samples->X));
    X = &samples->X;
    samples->layout = layout_for(X, kernel->kind);
    if (!X->start && (kernel->kind == SVM_RBF || (kernel->kind == SVM_LINEAR && centre_linear))) {
        double *centre = ARENA_ZEROED(arena, double, X->cols);
        TRY(arena_status(arena));
        for (int i = 0; i < X->rows; i++)
            row_add(matrix_row(X, i), 1.0 / X->rows, centre);
        samples->centre = centre;
    }
    for (int i = 0; i < X->rows; i++)
        samples->largest_norm =
            larger(samples->largest_norm, centred_norm(matrix_row(X, i), samples->centre));
    return ERR_NONE;
}

double samples_diagonal(const struct samples *samples, int row)
{
    const struct svm_kernel *kernel = &samples->kernel;
    if (kernel->kind == SVM_RBF || kernel->kind == SVM_PRECOMPUTED)
        return kernel->kind == SVM_RBF ? 1 : matrix_at(&samples->X, row, row);
    const double norm = centred_norm(matrix_row(&samples->X, row), samples->centre);
    const double inner = kernel->gamma * norm + kernel->coef0;
    return kernel->kind == SVM_LINEAR ? norm
           : kernel->kind == SVM_POLY ? pow(inner, kernel->degree)
                                      : tanh(inner);
}

bool samples_suit_float32(const struct samples *samples)
{
    const struct svm_kernel *kernel = &samples->kernel;
    const double norm = samples->largest_norm, reach = kernel->gamma * norm;
    if (samples->layout == LAYOUT_GIVEN || !(norm > 1e-20 && norm < 1e20))
        return false;
    if (kernel->kind == SVM_POLY)
        return fabs(kernel->degree * log10(reach + fabs(kernel->coef0))) < 20;
    const double error =
        FLT_EPSILON * (samples->layout == LAYOUT_DIFFERENCES ? sqrt(reach) : reach);
    return kernel->kind == SVM_LINEAR || error < 1e-4;
}

double samples_cost(const struct samples *samples)
{
    if (samples->shared || samples->layout == LAYOUT_GIVEN)
        return 1.5;
    return 0.4 + nonzeros_per_row(&samples->X) * (samples->layout == LAYOUT_ROWS ? 0.025 : 0.04);
}
