#include "core/svm/scaling.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <math.h>

static const double UNEVEN = 1e3; /* between the ranges of two columns */

enum error_code scaling_fit(const struct matrix *X, int count, const int *rows, struct arena *arena,
                            struct scaling *scaling)
{
    double *mean = ARENA_ZEROED(arena, double, X->cols),
           *spread = ARENA_ZEROED(arena, double, X->cols);
    int *stored = ARENA_ZEROED(arena, int, X->cols);
    TRY(arena_status(arena));
    for (int i = 0; i < count; i++)
        row_add(matrix_row(X, rows[i]), 1.0 / count, mean);
    for (int i = 0; i < count; i++) {
        const struct row row = matrix_row(X, rows[i]);
        for (int k = 0; k < row.count; k++) {
            const int a = row_column(row, k);
            spread[a] += (row.values[k] - mean[a]) * (row.values[k] - mean[a]);
            stored[a]++;
        }
    }
    int varying = 0;
    for (int a = 0; a < X->cols; a++) {
        const double deviation =
            sqrt((spread[a] + (count - stored[a]) * mean[a] * mean[a]) / count);
        const bool varies = deviation > 2e-16 * count * fabs(mean[a]) && deviation < INFINITY;
        varying += varies;
        spread[a] = varies ? deviation : 1;
        mean[a] = X->start ? 0 : mean[a];
    }
    *scaling = (struct scaling){{X->cols, mean}, {X->cols, spread}, varying};
    return ERR_NONE;
}

enum error_code scaling_apply(struct scaling scaling, const struct matrix *X, struct arena *arena,
                              struct matrix *scaled)
{
    struct matrix source = *X;
    if (vector_largest(scaling.offset.size, scaling.offset.values) > 0)
        TRY(matrix_to_dense(X, arena, &source));
    double *values = ARENA_NEW(arena, double, matrix_stored(&source));
    TRY(arena_status(arena));
    *scaled = (struct matrix){source.rows, source.cols, values, source.start, source.index};
    for (int i = 0; i < source.rows; i++) {
        const struct row row = matrix_row(&source, i);
        for (int k = 0; k < row.count; k++)
            *values++ = (row.values[k] - scaling.offset.values[row_column(row, k)]) /
                        scaling.spread.values[row_column(row, k)];
    }
    return ERR_NONE;
}

VECTORISED static void find_ranges(const struct matrix *X, double *restrict low,
                                   double *restrict high)
{
    for (int a = 0; a < X->cols; a++)
        low[a] = high[a] = X->start ? 0 : X->values[a];
    for (int i = 0; i < X->rows; i++) {
        const struct row row = matrix_row(X, i);
        for (int k = 0; k < row.count && row.index; k++) {
            low[row.index[k]] = smaller(row.values[k], low[row.index[k]]);
            high[row.index[k]] = larger(row.values[k], high[row.index[k]]);
        }
        for (int a = 0; a < (row.index ? 0 : row.count); a++) {
            low[a] = smaller(row.values[a], low[a]);
            high[a] = larger(row.values[a], high[a]);
        }
    }
}

enum error_code warn_of_uneven_columns(const struct matrix *X, struct arena *arena,
                                       struct warnings *warnings)
{
    double *low = ARENA_NEW(arena, double, X->cols), *range = ARENA_NEW(arena, double, X->cols);
    TRY(arena_status(arena));
    find_ranges(X, low, range);
    vector_add(X->cols, -1, low, range);
    int widest = 0, narrowest = -1;
    for (int a = 0; a < X->cols; a++) {
        widest = range[a] > range[widest] ? a : widest;
        narrowest = range[a] > 0 && (narrowest < 0 || range[a] < range[narrowest]) ? a : narrowest;
    }
    if (narrowest >= 0 && range[widest] > UNEVEN * range[narrowest])
        warnings_add(
            warnings, arena,
            "Column %d spans %.3g but column %d only %.3g, so the wide one drowns the other. "
            "Set \"scale\": true to standardise the columns.",
            widest, range[widest], narrowest, range[narrowest]);
    return arena_status(arena);
}

double entry_variance(const struct matrix *X)
{
    const double entries = (double)X->rows * X->cols;
    const size_t stored = matrix_stored(X);
    const double origin = (double)stored < entries ? 0 : X->values[0];
    double mean = 0;
    for (size_t k = 0; k < stored; k++)
        mean += X->values[k] - origin;
    mean = origin + mean / entries;
    double sum = (entries - (double)stored) * mean * mean;
    for (size_t k = 0; k < stored; k++)
        sum += (X->values[k] - mean) * (X->values[k] - mean);
    return sum / entries;
}
