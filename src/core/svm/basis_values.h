/* The body of struct basis_ops. The including file defines real and its twin integer bits,
 * MANTISSA_BITS, EXPONENT_BIAS, EXP_DEGREE, GEMM and BASIS_OPS. */
#include "core/svm/basis_packing.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

/* exp(x) for x <= 0, as 2^k exp(r) with |r| <= ln(2) / 2. Inlined into the loop that makes its
 * argument, it takes half the time of a call to the vector maths library. */
INLINED real exp_negative(real x)
{
    static const real inverse_factorials[] = {1,          1,           1 / 2.,       1 / 6.,
                                              1 / 24.,    1 / 120.,    1 / 720.,     1 / 5040.,
                                              1 / 40320., 1 / 362880., 1 / 3628800., 1 / 39916800.};
    const real rounder = (real)1.5 * (real)((bits)1 << MANTISSA_BITS),
               least = -EXPONENT_BIAS / (real)3;
    x = x > least ? x : least;
    const real shifted = x * (real)M_LOG2E + rounder;
    const real r = x - (shifted - rounder) * (real)M_LN2;
    real sum = inverse_factorials[EXP_DEGREE];
#pragma GCC unroll 12
    for (int k = EXP_DEGREE - 1; k >= 0; k--)
        sum = sum * r + inverse_factorials[k];
    union {
        real value;
        bits pattern;
    } result = {sum}, power = {shifted};
    result.pattern += power.pattern << MANTISSA_BITS;
    return result.value;
}

INLINED real *row_out(struct block block, int probe)
{
    return (real *)block.out + probe * block.stride;
}

/* One probe against one tile. features is NULL for a probe that has them all. */
INLINED void measure_tile(bool differences, const real *tile, int count, const int *features,
                          const real *values, real *out)
{
    lanes sums[REGISTERS] = {{0}};
    for (int k = 0; k < count; k++) {
        const lanes *feature = (const lanes *)(tile + (size_t)(features ? features[k] : k) * TILE);
#pragma GCC unroll 8
        for (int r = 0; r < REGISTERS; r++) {
            const lanes apart = feature[r] - values[k];
            sums[r] += differences ? apart * apart : feature[r] * values[k];
        }
    }
#pragma GCC unroll 8
    for (int r = 0; r < REGISTERS; r++)
        ((lanes *)out)[r] = sums[r];
}

INLINED void measure_tiles(const struct basis *basis, const struct packed *probes,
                           struct block block)
{
    const int d = basis->samples->X.cols;
    const real *values = probes->values;
    for (int p = 0; p < block.points; p += TILE) {
        const real *tile = (const real *)basis->points.values + (size_t)(block.first_point + p) * d;
        for (int q = 0, probe = block.first_probe; q < block.probes; q++, probe++) {
            real *out = row_out(block, q) + p;
            if (probes->start)
                measure_tile(false, tile, probes->start[probe + 1] - probes->start[probe],
                             probes->index + probes->start[probe], values + probes->start[probe],
                             out);
            else if (basis->samples->layout == LAYOUT_DIFFERENCES)
                measure_tile(true, tile, d, NULL, values + (size_t)probe * d, out);
            else
                measure_tile(false, tile, d, NULL, values + (size_t)probe * d, out);
        }
    }
}

INLINED void measure_postings(const struct packed *points, const struct packed *probes,
                              struct block block)
{
    const real *point_values = points->values, *probe_values = probes->values;
    for (int q = 0, probe = block.first_probe; q < block.probes; q++, probe++) {
        real *restrict out = memset(row_out(block, q), 0, block.points * sizeof(real));
        for (int k = probes->start[probe]; k < probes->start[probe + 1]; k++) {
            const int a = probes->index[k], end = points->start[a + 1];
            const real value = probe_values[k];
            for (int e = points->start[a]; e < end; e++)
                out[points->index[e]] += value * point_values[e];
        }
    }
}

INLINED void look_up(const struct basis *basis, const struct packed *probes, struct block block)
{
    const struct samples *samples = basis->samples;
    const int *columns = basis->points.rows + block.first_point;
    for (int q = 0; q < block.probes; q++) {
        const size_t row = probes->rows[block.first_probe + q];
        real *out = row_out(block, q);
        if (samples->layout == LAYOUT_GIVEN)
            for (int p = 0; p < block.points; p++)
                out[p] = (real)probes->X->values[row * probes->X->cols + columns[p]];
        else
            for (int p = 0; p < block.points; p++)
                out[p] = samples->shared[row * basis_padded(samples->X.rows) + columns[p]];
    }
}

INLINED void distances_from_products(const struct basis *basis, const struct packed *probes,
                                     struct block block)
{
    const real *norms = (const real *)basis->points.norms + block.first_point;
    for (int q = 0; q < block.probes; q++) {
        const real norm = ((const real *)probes->norms)[block.first_probe + q];
        real *out = row_out(block, q);
#pragma omp simd
        for (int p = 0; p < block.points; p++) {
            const real distance = norm + norms[p] - 2 * out[p];
            out[p] = distance > 0 ? distance : 0;
        }
    }
    if (basis->precision == FLOAT64)
        mend_distances(basis, probes, block);
}

INLINED void measure(const struct basis *basis, const struct packed *probes, struct block block)
{
    const struct samples *samples = basis->samples;
    const size_t d = samples->X.cols;
    if (samples->layout == LAYOUT_ROWS)
        GEMM(CblasColMajor, CblasTrans, CblasNoTrans, block.points, block.probes, (int)d, 1,
             (const real *)basis->points.values + block.first_point * d, (int)d,
             (const real *)probes->values + block.first_probe * d, (int)d, 0, block.out,
             (int)block.stride);
    else if (samples->layout == LAYOUT_POSTINGS)
        measure_postings(&basis->points, probes, block);
    else
        measure_tiles(basis, probes, block);
    if (samples->kernel.kind == SVM_RBF && samples->layout != LAYOUT_DIFFERENCES)
        distances_from_products(basis, probes, block);
}

/* By squaring, from the highest bit of the degree down. */
INLINED void raise_to(int degree, int count, real *values)
{
    for (int first = 0; first < count; first += TILE) {
        const int some = smaller_int(TILE, count - first);
        real base[TILE], *power = values + first;
        for (int p = 0; p < some; p++) {
            base[p] = power[p];
            power[p] = 1;
        }
        for (int bit = degree ? 31 - __builtin_clz(degree) : -1; bit >= 0; bit--)
            for (int p = 0; p < some; p++)
                power[p] *= degree >> bit & 1 ? power[p] * base[p] : power[p];
    }
}

INLINED void apply_function(const struct svm_kernel *kernel, int count, real *values)
{
    const real gamma = (real)kernel->gamma, coef0 = (real)kernel->coef0;
    if (kernel->kind == SVM_RBF) {
#pragma omp simd
        for (int p = 0; p < count; p++)
            values[p] = exp_negative(-gamma * values[p]);
    } else if (kernel->kind == SVM_SIGMOID) {
#pragma omp simd
        for (int p = 0; p < count; p++) {
            const real t = gamma * values[p] + coef0, decay = exp_negative(t > 0 ? -2 * t : 2 * t);
            values[p] = (t > 0 ? 1 - decay : decay - 1) / (1 + decay);
        }
    } else if (kernel->kind == SVM_POLY) {
        for (int p = 0; p < count; p++)
            values[p] = gamma * values[p] + coef0;
        raise_to(kernel->degree, count, values);
    }
}

VECTORISED static void evaluate(const struct basis *basis, const struct packed *probes,
                                struct block block)
{
    const struct svm_kernel *kernel = &basis->samples->kernel;
    if (is_looked_up(basis->samples, basis->precision))
        look_up(basis, probes, block);
    else
        measure(basis, probes, block);
    if (basis->measures_only)
        return;
    if ((size_t)block.points == block.stride)
        apply_function(kernel, block.points * block.probes, block.out);
    else
        for (int q = 0; q < block.probes; q++)
            apply_function(kernel, block.points, row_out(block, q));
}

VECTORISED static void accumulate(struct block block, const double *coefficients, double *sums)
{
    for (int first = 0; first < block.points; first += TILE) {
        lanes partial[REGISTERS] = {{0}};
        for (int q = 0; q < block.probes; q++) {
            const lanes *values = (const lanes *)(row_out(block, q) + first);
#pragma GCC unroll 8
            for (int r = 0; r < REGISTERS; r++)
                partial[r] += values[r] * (real)coefficients[q];
        }
        real spilled[TILE];
        for (int r = 0; r < REGISTERS; r++)
            ((lanes *)spilled)[r] = partial[r];
        for (int p = 0; p < smaller_int(TILE, block.points - first); p++)
            sums[first + p] += spilled[p];
    }
}

const struct basis_ops BASIS_OPS = {pack_points, pack_probes, evaluate, accumulate};
