/* The verifier's tests of certificates. Each sum that must vanish is measured against its own
 * terms, which no change of units affects. */
#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/dual_sums.h"
#include "core/qp/verify.h"

static const double CERTIFICATE_ROUNDING = 1e-12;

/* Leaves G'z + A'y in balance and its rounding in dual_allowance. */
static void combine_rows(const struct qp_verifier *v, const double *z)
{
    const struct qp_data *data = v->data;
    vector_fill(data->n, 0, v->balance);
    vector_fill(data->n, 0, v->dual_allowance);
    for (int r = 0; r < data->rows; r++) {
        const struct row row = qp_row(data, r);
        for (int k = 0; k < row.count && z[r] != 0; k++) {
            v->balance[row_column(row, k)] += z[r] * row.values[k];
            v->dual_allowance[row_column(row, k)] +=
                CERTIFICATE_ROUNDING * fabs(z[r] * row.values[k]);
        }
    }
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

bool qp_verify_infeasible(struct qp_verifier *v, struct qp_multipliers certificate)
{
    const struct qp_data *data = v->data;
    const struct dual_sums sums = qp_sum_duals(data, certificate, NULL, NULL);
    bool balanced = true;
    double margin = 0;
    combine_rows(v, certificate.z);
    for (int j = 0; j < data->n; j++)
        balanced &=
            fabs(v->balance[j] - certificate.z_lb[j] + certificate.z_ub[j]) <= v->dual_allowance[j];
    for (int r = 0; r < data->rows; r++)
        margin += certificate.z[r] != 0 ? fabs(certificate.z[r]) * v->row_allowance[r] : 0;
    return balanced && sums.signs_hold && sums.value < -margin;
}

/* Whether row'ray is zero, or with one_sided at most zero, to the rounding of its terms. */
static bool is_level(struct row row, const double *ray, bool one_sided)
{
    double sum = 0, size = 0;
    for (int k = 0; k < row.count; k++) {
        sum += row.values[k] * ray[row_column(row, k)];
        size += fabs(row.values[k] * ray[row_column(row, k)]);
    }
    return (one_sided ? sum : fabs(sum)) <= CERTIFICATE_ROUNDING * size;
}

bool qp_verify_ray(struct qp_verifier *v, const double *ray)
{
    const struct qp_data *data = v->data;
    double slope = 0, size = 0;
    for (int r = 0; r < data->rows; r++)
        if (!isinf(qp_row_upper(data, r)) && !is_level(qp_row(data, r), ray, r < data->G.rows))
            return false;
    for (int j = 0; j < data->n; j++) {
        if (!is_level(matrix_row(&data->P, j), ray, false) ||
            (ray[j] != 0 && !isinf(ray[j] > 0 ? data->ub[j] : data->lb[j])))
            return false;
        slope += data->q[j] * ray[j];
        size += fabs(data->q[j] * ray[j]);
    }
    return slope < -1e2 * CERTIFICATE_ROUNDING * size;
}
