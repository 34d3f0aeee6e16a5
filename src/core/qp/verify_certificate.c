/* The verifier's tests of certificates. Each sum that must vanish is measured against its own
 * terms, which no change of units affects. */
#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/dual_sums.h"
#include "core/qp/verify_blocks.h"

/* A cone program's certificate comes from an interior point, so it is allowed more. */
static double rounding_for(const struct qp_data *data)
{
    return data->block_count ? 1e-10 : 1e-12;
}

/* A cone's boundary is curved, so a sum that is off by a share of its terms can feign a margin of
 * about the root of that share. */
static double feigned_by(double share)
{
    return 10 * sqrt(share + 1e-16);
}

static void add_row(const struct qp_verifier *v, int r, double z, double counted)
{
    const struct row row = qp_row(v->data, r);
    const double rounding = rounding_for(v->data) * counted;
    for (int k = 0; k < row.count && counted != 0; k++) {
        v->balance[row_column(row, k)] += z * row.values[k];
        v->dual_allowance[row_column(row, k)] += rounding * fabs(row.values[k]);
    }
}

/* Leaves G'z + A'y in balance and its rounding in dual_allowance. Each multiplier of a block counts
 * as the block's largest. */
static void combine_rows(const struct qp_verifier *v, const double *z)
{
    const struct qp_data *data = v->data;
    const int linear = qp_linear_rows(data);
    vector_fill(data->n, 0, v->balance);
    vector_fill(data->n, 0, v->dual_allowance);
    for (int r = 0; r < linear; r++)
        add_row(v, r, z[r], fabs(z[r]));
    for (int k = 0; k < data->block_count; k++) {
        const struct qp_block *b = &data->blocks[k];
        const double largest = vector_largest(b->size, z + linear + b->first);
        for (int r = linear + b->first; r < linear + b->first + b->size; r++)
            add_row(v, r, z[r], largest);
    }
}

/* The blocks' multipliers times their slacks, both at their largest. A slack is as large as its
 * constants, or as the other constraints make it. */
static double size_blocks(const struct qp_data *data, const double *row_units, const double *z)
{
    double terms = 0;
    for (int k = 0; k < data->block_count; k++) {
        const struct qp_block *b = &data->blocks[k];
        const int first = qp_linear_rows(data) + b->first;
        terms += vector_largest(b->size, z + first) *
                 larger(vector_largest(b->size, data->c + b->first), row_units[first]);
    }
    return terms;
}

void qp_complete_certificate(struct qp_verifier *v, struct qp_multipliers certificate)
{
    combine_rows(v, certificate.z);
    for (int j = 0; j < v->data->n; j++) {
        const double left = fabs(v->balance[j]) > v->dual_allowance[j] ? v->balance[j] : 0;
        certificate.z_lb[j] = isinf(v->data->lb[j]) ? 0 : larger(left, 0);
        certificate.z_ub[j] = isinf(v->data->ub[j]) ? 0 : larger(-left, 0);
    }
}

bool qp_verify_infeasible(struct qp_verifier *v, const double *row_units,
                          struct qp_multipliers certificate)
{
    const struct qp_data *data = v->data;
    const struct dual_sums sums = qp_sum_duals(data, certificate, NULL, NULL);
    combine_rows(v, certificate.z);
    bool balanced = true;
    double worst = 0;
    for (int j = 0; j < data->n; j++) {
        const double left = fabs(v->balance[j] - certificate.z_lb[j] + certificate.z_ub[j]);
        balanced &= left <= v->dual_allowance[j];
        worst = left > 0 ? larger(left / v->dual_allowance[j], worst) : worst;
    }
    double margin =
        feigned_by(worst * rounding_for(data)) * size_blocks(data, row_units, certificate.z);
    for (int r = 0; r < data->rows; r++)
        margin += certificate.z[r] != 0 ? fabs(certificate.z[r]) * v->row_allowance[r] : 0;
    return balanced && sums.signs_hold && sums.value < -margin &&
           qp_block_multipliers_hold(v, certificate.z);
}

/* Whether row'ray is zero, or with one_sided at most zero, to the rounding of its terms. */
static bool is_level(struct row row, const double *ray, bool one_sided, double rounding)
{
    double sum = 0, size = 0;
    for (int k = 0; k < row.count; k++) {
        sum += row.values[k] * ray[row_column(row, k)];
        size += fabs(row.values[k] * ray[row_column(row, k)]);
    }
    return (one_sided ? sum : fabs(sum)) <= rounding * size;
}

/* The most that the objective could change along a ray of this length. */
static double steepest_slope(const struct qp_data *data, const double *units, const double *ray)
{
    double length = 0, cost = 0;
    for (int j = 0; j < data->n; j++) {
        length = larger(fabs(ray[j]) / units[j], length);
        cost = larger(fabs(data->q[j]) * units[j], cost);
    }
    return length * cost;
}

bool qp_verify_ray(struct qp_verifier *v, const double *x_units, const double *ray)
{
    const struct qp_data *data = v->data;
    const double rounding = rounding_for(data);
    double slope = 0, size = 0;
    for (int r = 0; r < qp_linear_rows(data); r++)
        if (!isinf(qp_row_upper(data, r)) &&
            !is_level(qp_row(data, r), ray, r < data->G.rows, rounding))
            return false;
    for (int j = 0; j < data->n; j++) {
        if (!is_level(matrix_row(&data->P, j), ray, false, rounding) ||
            (ray[j] != 0 && !isinf(ray[j] > 0 ? data->ub[j] : data->lb[j])))
            return false;
        slope += data->q[j] * ray[j];
        size += fabs(data->q[j] * ray[j]);
    }
    if (!(slope < -1e2 * rounding * size) || data->block_count == 0)
        return slope < -1e2 * rounding * size;
    const double shortfall = qp_ray_shortfall(v, x_units, ray);
    return shortfall <= rounding &&
           slope < -feigned_by(shortfall) * steepest_slope(data, x_units, ray);
}
