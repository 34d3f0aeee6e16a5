#include "core/base/simd.h"
#include "core/svm/basis_ops.h"

#include <float.h>

/* The error allowed in an rbf exponent, and the exponent past which the value does not matter. */
static const double RBF_ACCURACY = 1e-11, RBF_HORIZON = 50;

static const struct basis_ops *ops_of(const struct basis *basis)
{
    return basis->precision == FLOAT32 ? &basis_float32 : &basis_float64;
}

enum error_code basis_create(const struct samples *samples, enum precision precision, int count,
                             const int *rows, struct arena *arena, struct basis *basis)
{
    *basis =
        (struct basis){samples, precision, {.X = &samples->X, .count = count, .rows = rows}, false};
    return is_looked_up(samples, precision)
               ? ERR_NONE
               : ops_of(basis)->pack_points(samples, arena, &basis->points);
}

enum error_code probes_create(const struct basis *basis, const struct matrix *X, int count,
                              const int *rows, struct arena *arena, struct packed *probes)
{
    *probes = (struct packed){.X = X, .count = count, .rows = rows};
    return is_looked_up(basis->samples, basis->precision)
               ? ERR_NONE
               : ops_of(basis)->pack_probes(basis->samples, arena, probes);
}

struct block basis_block_size(const struct basis *basis)
{
    const struct samples *samples = basis->samples;
    const int all = larger_int(basis_padded(basis->points.count), BASIS_STEP);
    struct block block = {.probes = 32, .points = basis->precision == FLOAT32 ? 128 : 64};
    if (is_looked_up(samples, basis->precision))
        block = (struct block){.probes = 4, .points = 2048};
    else if (samples->layout == LAYOUT_POSTINGS)
        block = (struct block){.probes = 1, .points = all};
    else if (samples->layout == LAYOUT_ROWS)
        block = (struct block){.probes = 384, .points = 512};
    block.stride = block.points = smaller_int(block.points, all);
    return block;
}

void basis_evaluate(const struct basis *basis, const struct packed *probes, struct block block)
{
    ops_of(basis)->evaluate(basis, probes, block);
}

void basis_accumulate(const struct basis *basis, struct block block, const double *coefficients,
                      double *sums)
{
    ops_of(basis)->accumulate(block, coefficients, sums);
}

static double squared_distance(struct row x, struct row z)
{
    double sum = 0;
    for (int a = 0, b = 0; a < x.count || b < z.count;) {
        const bool in_x = b == z.count || (a < x.count && row_column(x, a) <= row_column(z, b));
        const bool in_z = a == x.count || (b < z.count && row_column(z, b) <= row_column(x, a));
        const double difference = (in_x ? x.values[a] : 0) - (in_z ? z.values[b] : 0);
        sum += difference * difference;
        a += in_x;
        b += in_z;
    }
    return sum;
}

void mend_distances(const struct basis *basis, const struct packed *probes, struct block block)
{
    const double gamma = basis->samples->kernel.gamma, unit = 8 * DBL_EPSILON * gamma;
    const double *point_norms = (const double *)basis->points.norms + block.first_point;
    for (int q = 0; q < block.probes; q++) {
        const double norm = ((const double *)probes->norms)[block.first_probe + q];
        double *distances = (double *)block.out + q * block.stride;
        if (unit * (norm + basis->samples->largest_norm) <= RBF_ACCURACY)
            continue;
        const struct row probe = matrix_row(probes->X, probes->rows[block.first_probe + q]);
        for (int p = 0; p < block.points; p++) {
            const double doubt = unit * (norm + point_norms[p]);
            if (doubt > RBF_ACCURACY && !(gamma * distances[p] - doubt > RBF_HORIZON))
                distances[p] = squared_distance(
                    probe, matrix_row(basis->points.X, basis->points.rows[block.first_point + p]));
        }
    }
}
