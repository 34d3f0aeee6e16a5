#include "core/qp/dual_sums.h"

static void add_dual_term(struct dual_sums *sums, double multiplier, double limit, double activity)
{
    if (multiplier == 0)
        return;
    sums->value += (long double)multiplier * limit;
    sums->terms += fabs(multiplier * limit);
    sums->complementarity += fabs(multiplier * (limit - activity));
}

static void add_block(const struct qp_data *data, struct qp_block block, const double *z,
                      const double *activity, struct dual_sums *sums)
{
    const int linear = qp_linear_rows(data);
    long double value = 0, product = 0;
    for (int r = block.first; r < block.first + block.size; r++) {
        value += (long double)z[linear + r] * data->c[r];
        sums->terms += fabs(z[linear + r] * data->c[r]);
        product += activity ? z[linear + r] * ((long double)data->c[r] - activity[linear + r]) : 0;
    }
    sums->value += value;
    sums->complementarity += (double)fabsl(product);
}

struct dual_sums qp_sum_duals(const struct qp_data *data, struct qp_multipliers multipliers,
                              const double *x, const double *activity)
{
    struct dual_sums sums = {.signs_hold = true};
    for (int r = 0; r < qp_linear_rows(data); r++) {
        add_dual_term(&sums, multipliers.z[r], qp_row_upper(data, r), activity ? activity[r] : 0);
        sums.signs_hold &= multipliers.z[r] >= 0 || r >= data->G.rows;
    }
    for (int b = 0; b < data->block_count; b++)
        add_block(data, data->blocks[b], multipliers.z, activity, &sums);
    for (int j = 0; j < data->n; j++) {
        add_dual_term(&sums, -multipliers.z_lb[j], data->lb[j], x ? x[j] : 0);
        add_dual_term(&sums, multipliers.z_ub[j], data->ub[j], x ? x[j] : 0);
        sums.signs_hold &= multipliers.z_lb[j] >= 0 && multipliers.z_ub[j] >= 0;
    }
    return sums;
}
