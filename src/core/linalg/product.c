#include "core/linalg/product.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <math.h>

enum { BAND = 4, LEAST_STRETCH = 16 };

/* Whether a sparse row's entries are many and lie side by side, so that they are a dense vector. */
INLINED bool is_stretch(const struct matrix *M, int first, int end)
{
    return end - first >= LEAST_STRETCH && M->index[end - 1] - M->index[first] == end - 1 - first;
}

/* For BAND rows of a dense matrix, over count columns: Mx += M x and Mty += M'y. */
INLINED void band_both(int count, const double *M, size_t stride, const double *x, const double *y,
                       double *Mx, double *Mty)
{
    const double *a = M, *b = a + stride, *c = b + stride, *d = c + stride;
    const double ya = y[0], yb = y[1], yc = y[2], yd = y[3];
    double xa = 0, xb = 0, xc = 0, xd = 0;
#pragma omp simd reduction(+ : xa, xb, xc, xd)
    for (int j = 0; j < count; j++) {
        xa += a[j] * x[j];
        xb += b[j] * x[j];
        xc += c[j] * x[j];
        xd += d[j] * x[j];
        Mty[j] += a[j] * ya + b[j] * yb + c[j] * yc + d[j] * yd;
    }
    Mx[0] += xa;
    Mx[1] += xb;
    Mx[2] += xc;
    Mx[3] += xd;
}

VECTORISED static void dense_both(const struct matrix *M, const double *x, const double *y,
                                  double *Mx, double *Mty)
{
    const size_t stride = M->cols;
    vector_fill(M->rows, 0, Mx);
    int i = 0;
    for (; i + BAND <= M->rows; i += BAND)
        band_both(M->cols, M->values + i * stride, stride, x, y + i, Mx + i, Mty);
    for (; i < M->rows; i++) {
        Mx[i] = vector_dot(M->cols, M->values + i * stride, x);
        vector_add(M->cols, y[i], M->values + i * stride, Mty);
    }
}

VECTORISED static void sparse_both(const struct matrix *M, const double *restrict x,
                                   const double *restrict y, double *restrict Mx,
                                   double *restrict Mty)
{
    for (int i = 0, k = M->start[0]; i < M->rows; i++) {
        const int end = M->start[i + 1];
        double sum = 0;
        if (is_stretch(M, k, end)) {
            sum = vector_dot(end - k, M->values + k, x + M->index[k]);
            vector_add(end - k, y[i], M->values + k, Mty + M->index[k]);
            k = end;
        }
        for (; k < end; k++) {
            sum += M->values[k] * x[M->index[k]];
            Mty[M->index[k]] += M->values[k] * y[i];
        }
        Mx[i] = sum;
    }
}

void matrix_multiply_both(const struct matrix *M, const double *x, const double *y, double *Mx,
                          double *Mty)
{
    vector_fill(M->cols, 0, Mty);
    (M->start ? sparse_both : dense_both)(M, x, y, Mx, Mty);
}

VECTORISED static void dense_symmetric(const struct matrix *M, const double *x, double *Mx)
{
    const int n = M->rows;
    vector_fill(n, 0, Mx);
    for (int first = 0; first < n; first += BAND) {
        const int end = smaller_int(first + BAND, n);
        for (int i = first; i < end; i++) {
            const double *row = M->values + (size_t)i * n;
            Mx[i] += row[i] * x[i];
            for (int j = i + 1; j < end; j++) {
                Mx[i] += row[j] * x[j];
                Mx[j] += row[j] * x[i];
            }
        }
        if (end < n)
            band_both(n - end, M->values + (size_t)first * n + end, n, x + end, x + first,
                      Mx + first, Mx + end);
    }
}

INLINED double sparse_dot(int count, const double *values, const int *index, const double *x)
{
    double even = 0, odd = 0;
    int k = 0;
    for (; k + 1 < count; k += 2) {
        even += values[k] * x[index[k]];
        odd += values[k + 1] * x[index[k + 1]];
    }
    return k < count ? even + odd + values[k] * x[index[k]] : even + odd;
}

VECTORISED void matrix_multiply(const struct matrix *M, const double *x, double *restrict Mx)
{
    if (!M->start) {
        vector_fill(M->rows, 0, Mx);
        cblas_dgemv(CblasColMajor, CblasTrans, M->cols, M->rows, 1, M->values,
                    larger_int(M->cols, 1), x, 1, 1, Mx, 1);
        return;
    }
    for (int i = 0; i < M->rows; i++) {
        const int first = M->start[i], end = M->start[i + 1];
        Mx[i] = is_stretch(M, first, end)
                    ? vector_dot(end - first, M->values + first, x + M->index[first])
                    : sparse_dot(end - first, M->values + first, M->index + first, x);
    }
}

VECTORISED void matrix_add_transposed(const struct matrix *M, const double *y, double *restrict to)
{
    if (!M->start) {
        cblas_dgemv(CblasColMajor, CblasNoTrans, M->cols, M->rows, 1, M->values,
                    larger_int(M->cols, 1), y, 1, 1, to, 1);
        return;
    }
    for (int i = 0, k = M->start[0]; i < M->rows; i++) {
        const double factor = y[i];
        const int end = M->start[i + 1];
        if (is_stretch(M, k, end)) {
            vector_add(end - k, factor, M->values + k, to + M->index[k]);
            k = end;
        }
#pragma GCC unroll 4
        for (; k < end; k++)
            to[M->index[k]] += factor * M->values[k];
    }
}

void matrix_multiply_transposed(const struct matrix *M, const double *y, double *Mty)
{
    vector_fill(M->cols, 0, Mty);
    matrix_add_transposed(M, y, Mty);
}

void matrix_multiply_symmetric(const struct matrix *M, const double *x, double *Mx)
{
    (M->start ? matrix_multiply : dense_symmetric)(M, x, Mx);
}

VECTORISED void matrix_add_magnitudes(const struct matrix *M, const double *x, const double *y,
                                      double *Mx, double *Mty)
{
    for (int i = 0; i < M->rows; i++) {
        const struct row row = matrix_row(M, i);
        const double factor = y ? y[i] : 0;
        double sum = 0;
        if (row.index) {
            for (int k = 0; k < row.count; k++)
                sum += fabs(row.values[k]) * x[row.index[k]];
        } else {
#pragma omp simd reduction(+ : sum)
            for (int j = 0; j < row.count; j++)
                sum += fabs(row.values[j]) * x[j];
        }
        Mx[i] += sum;
        for (int k = 0; k < row.count && factor != 0; k++)
            Mty[row_column(row, k)] += fabs(row.values[k]) * factor;
    }
}

bool row_is_zero(struct row row)
{
    return vector_largest(row.count, row.values) == 0;
}

double row_dot(struct row row, const double *x)
{
    return row.index ? sparse_dot(row.count, row.values, row.index, x)
                     : vector_dot(row.count, row.values, x);
}

void row_add(struct row row, double factor, double *to)
{
    if (!row.index) {
        vector_add(row.count, factor, row.values, to);
        return;
    }
    for (int k = 0; k < row.count; k++)
        to[row.index[k]] += factor * row.values[k];
}
