/* Removals are undone last first. Throughout, -gradient[j] is the multiplier that the limits of
 * variable j still owe, and a removed row takes over whatever part of it the row is the cause of.
 */
#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/qp/presolve.h"

static double bound_multiplier(const struct presolve *p, const struct removal *removal,
                               const double *gradient)
{
    const int j = removal->variable;
    const int source = gradient[j] > 0 ? p->lower_source[j] : p->upper_source[j];
    return source == removal->row ? -gradient[j] / removal->entry : 0;
}

/* The least multiplier that leaves each forced variable pressing on the limit where it lies. */
static double forcing_multiplier(const struct presolve *p, const struct removal *removal,
                                 struct row row, const double *gradient)
{
    const double sign = removal->kind == FORCES_TO_UPPER ? 1 : -1;
    double needed = 0;
    for (int k = 0; k < row.count; k++)
        if (p->forced_by[row_column(row, k)] == removal->row)
            needed = larger(-sign * gradient[row_column(row, k)] / row.values[k], needed);
    return sign * needed;
}

static void undo_removals(const struct qp_data *data, const struct presolve *p, double *row_y,
                          double *gradient)
{
    for (int k = p->removal_count - 1; k >= 0; k--) {
        const struct removal *removal = &p->removals[k];
        const struct row row = qp_row(data, removal->row);
        const bool is_bound = removal->kind == BOUNDS_VARIABLE;
        const double y = is_bound ? bound_multiplier(p, removal, gradient)
                                  : forcing_multiplier(p, removal, row, gradient);
        if (y == 0)
            continue;
        row_y[removal->row] = y;
        row_add(row, y, gradient);
        if (is_bound)
            gradient[removal->variable] = 0;
    }
}

void qp_postsolve(const struct qp_data *data, struct twins twins, const struct presolve *presolve,
                  double *y, double *gradient, struct qp_multipliers out)
{
    const int n = data->n;
    for (int k = 0; k < presolve->kept.n; k++) {
        const int j = presolve->kept.variables[k];
        gradient[j] = y[j] * gradient[j] < 0 ? gradient[j] : 0;
    }
    undo_removals(data, presolve, y + n, gradient);
    for (int j = 0; j < n; j++) {
        const bool open = presolve->lower[j] < presolve->upper[j];
        const double at = presolve->lower[j];
        out.z_lb[j] = open || at == data->lb[j] ? larger(gradient[j], 0) : 0;
        out.z_ub[j] = open || at == data->ub[j] ? larger(-gradient[j], 0) : 0;
    }
    for (int r = 0; r < data->rows; r++)
        out.z[r] = r < qp_linear_rows(data) ? 0 : y[n + r];
    for (int r = 0; r < qp_linear_rows(data); r++)
        if (y[n + r] != 0) {
            const int source =
                (y[n + r] > 0 ? presolve->upper_source : presolve->lower_source)[n + r];
            out.z[source] = y[n + r] / twins.factor[source];
        }
}
