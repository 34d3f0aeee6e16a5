#include "core/qp/verify.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

/* The share of its terms that rounding may leave in a sum. */
static const double ROUNDING = 1e-14;

/* The same for the sums that a certificate needs to be zero. */
static const double CERTIFICATE_ROUNDING = 1e-12;

/* In the relative test a value counts as at least and at most so many of its unit. */
static const double LEAST_UNITS = 1e-3, MOST_UNITS = 1e2;

/* Rounding is allowed for only in values up to so many units. */
static const double MOST_ROUNDED_UNITS = 1e9;

enum error_code qp_verifier_create(const struct qp_data *data, const struct qp_options *options,
                                   struct arena *arena, struct qp_verifier *verifier)
{
    double largest = vector_largest(data->A.rows, data->b);
    for (int i = 0; i < data->G.rows; i++)
        largest = isinf(data->h[i]) ? largest : larger(fabs(data->h[i]), largest);
    *verifier = (struct qp_verifier){
        .data = data,
        .options = *options,
        .empty_row_slack = ROUNDING * largest,
        .Px = ARENA_NEW(arena, double, data->n),
        .balance = ARENA_NEW(arena, double, data->n),
        .scratch = ARENA_NEW(arena, double, data->n),
        .x_blur = ARENA_NEW(arena, double, data->n),
        .dual_allowance = ARENA_NEW(arena, double, data->n),
        .y_blur = ARENA_NEW(arena, double, data->rows),
        .row_allowance = ARENA_NEW(arena, double, data->rows),
    };
    return arena_status(arena);
}

enum error_code qp_answer_create(const struct qp_data *data, struct arena *arena,
                                 struct qp_answer *answer)
{
    *answer = (struct qp_answer){.x = ARENA_NEW(arena, double, data->n),
                                 .multipliers = qp_multipliers_create(data, arena),
                                 .activity = ARENA_NEW(arena, double, data->rows),
                                 .excess = INFINITY};
    return arena_status(arena);
}

/* activity = (Gx, Ax), and balance = G'z + A'y, where z runs through both. */
static void multiply_rows(const struct qp_verifier *v, const double *x, const double *z,
                          double *activity)
{
    const struct qp_data *data = v->data;
    matrix_multiply_both(&data->G, x, z, activity, v->balance);
    matrix_multiply_both(&data->A, x, z + data->G.rows, activity + data->G.rows, v->scratch);
    vector_add(data->n, 1, v->scratch, v->balance);
}

/* rows = |G, A| x_blur and dual_allowance = |G, A|'y_blur */
static void spread_blur(const struct qp_verifier *v, double *rows)
{
    const struct qp_data *data = v->data;
    const int m = data->G.rows;
    vector_fill(data->rows, 0, rows);
    vector_fill(data->n, 0, v->dual_allowance);
    matrix_add_magnitudes(&data->G, v->x_blur, v->y_blur, rows, v->dual_allowance);
    matrix_add_magnitudes(&data->A, v->x_blur, v->y_blur + m, rows + m, v->dual_allowance);
}

/* How far each value may be off: a share of itself, within bounds set by its unit, so that zero
 * has some room and a runaway value does not buy any; and rounding. */
static void blur(int count, const double *values, const double *units, double share, double *out)
{
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = units[k] > 0 ? larger(fabs(values[k]) / units[k], largest) : largest;
    const double least = LEAST_UNITS * smaller(largest, 1);
    for (int k = 0; k < count; k++) {
        const double size = fabs(values[k]), unit = units[k];
        const double counted = unit > 0 ? clamp(size, least * unit, MOST_UNITS * unit) : size;
        out[k] = share * counted + ROUNDING * (unit > 0 ? smaller(size + 0.1 * largest * unit,
                                                                  MOST_ROUNDED_UNITS * unit)
                                                        : size);
    }
}

static double violation_of(const struct qp_data *data, int r, double activity)
{
    const double over = activity - qp_row_upper(data, r);
    return r < data->G.rows ? over : fabs(over);
}

bool qp_is_void_row(const struct qp_verifier *v, int r)
{
    const struct row row = qp_row(v->data, r);
    return violation_of(v->data, r, 0) <= v->empty_row_slack &&
           vector_largest(row.count, row.values) == 0;
}

/* Raises *worst to error / allowed; a NaN fails. */
static void weigh(double error, double allowed, double *worst)
{
    if (!(error <= *worst * allowed))
        *worst = allowed > 0 && error > 0 ? error / allowed : error <= 0 ? *worst : INFINITY;
}

/* Completes row_allowance from the spread blur. Returns the excess, and the largest violation. */
static double judge_rows(const struct qp_verifier *v, const double *x, const double *activity,
                         double *largest)
{
    const struct qp_data *data = v->data;
    const double absolute = v->options.absolute_tolerance;
    double excess = *largest = 0;
    for (int r = 0; r < data->rows; r++) {
        const double limit = qp_row_upper(data, r), violation = violation_of(data, r, activity[r]);
        double allowed =
            absolute > 0 ? absolute : v->row_allowance[r] + v->options.tolerance * fabs(limit);
        if (violation > allowed && qp_is_void_row(v, r))
            allowed = v->empty_row_slack;
        v->row_allowance[r] = allowed;
        *largest = larger(violation, *largest);
        weigh(violation, allowed, &excess);
    }
    for (int j = 0; j < data->n; j++)
        if (!(data->lb[j] <= x[j] && x[j] <= data->ub[j])) {
            *largest = larger(larger(data->lb[j] - x[j], x[j] - data->ub[j]), *largest);
            excess = INFINITY;
        }
    return excess;
}

bool qp_verify_feasible(struct qp_verifier *v, const double *x_units, const double *x,
                        double *activity)
{
    double largest = 0;
    blur(v->data->n, x, x_units, v->options.tolerance, v->x_blur);
    vector_fill(v->data->rows, 0, v->y_blur);
    multiply_rows(v, x, v->y_blur, activity);
    spread_blur(v, v->row_allowance);
    return judge_rows(v, x, activity, &largest) <= 1;
}

/* Sums over the multipliers that are not zero. */
struct dual_sums {
    long double value;      /* h'z + b'y - lb'z_lb + ub'z_ub */
    double size;            /* the magnitudes of its terms */
    double complementarity; /* each multiplier times its constraint's distance from equality */
    bool signs_hold;
};

static void add_dual_term(struct dual_sums *sums, double multiplier, double limit, double activity)
{
    if (multiplier == 0)
        return;
    sums->value += (long double)multiplier * limit;
    sums->size += fabs(multiplier * limit);
    sums->complementarity += fabs(multiplier * (limit - activity));
}

/* x and activity may be NULL if the complementarity is not wanted. */
static struct dual_sums sum_duals(const struct qp_data *data, struct qp_multipliers m,
                                  const double *x, const double *activity)
{
    struct dual_sums sums = {.signs_hold = true};
    for (int r = 0; r < data->rows; r++) {
        add_dual_term(&sums, m.z[r], qp_row_upper(data, r), activity ? activity[r] : 0);
        sums.signs_hold &= m.z[r] >= 0 || r >= data->G.rows;
    }
    for (int j = 0; j < data->n; j++) {
        add_dual_term(&sums, -m.z_lb[j], data->lb[j], x ? x[j] : 0);
        add_dual_term(&sums, m.z_ub[j], data->ub[j], x ? x[j] : 0);
        sums.signs_hold &= m.z_lb[j] >= 0 && m.z_ub[j] >= 0;
    }
    return sums;
}

static long double precise_dot(struct row row, const double *x)
{
    long double sum = 0;
    for (int k = 0; k < row.count; k++)
        sum += (long double)row.values[k] * x[row_column(row, k)];
    return sum;
}

/* x'Px, summed again with more digits if it is what is left of much larger terms. */
static long double find_curvature(const struct qp_verifier *v, const double *x, double linear)
{
    const struct matrix *P = &v->data->P;
    long double curvature = precise_dot((struct row){P->rows, v->Px, NULL}, x);
    double squares = 0;
    for (int j = 0; j < P->rows; j++)
        squares += x[j] != 0 ? matrix_at(P, j, j) * x[j] * x[j] : 0;
    if (squares <= 1e3 * (fabsl(curvature) + fabs(linear)))
        return curvature;
    curvature = 0;
    for (int j = 0; j < P->rows; j++)
        curvature += x[j] != 0 ? x[j] * precise_dot(matrix_row(P, j), x) : 0;
    return curvature;
}

/* The relative test on the gradient and the gap; balance holds the dual residual. The gap is
 * summed without cancellation, so that a violation with a large multiplier cannot hide in it. */
static double judge_relative(const struct qp_verifier *v, struct qp_units units,
                             const struct qp_answer *answer, struct dual_sums sums)
{
    const struct qp_data *data = v->data;
    const struct qp_multipliers m = answer->multipliers;
    const double tolerance = v->options.tolerance;
    double excess = 0, gap = sums.complementarity;
    matrix_add_magnitudes(&data->P, v->x_blur, NULL, v->dual_allowance, NULL);
    for (int j = 0; j < data->n; j++) {
        const double own = fabs(data->q[j]) + m.z_lb[j] + m.z_ub[j];
        weigh(fabs(v->balance[j]), v->dual_allowance[j] + tolerance * own, &excess);
        gap += fabs(answer->x[j] * v->balance[j]);
    }
    double allowed = tolerance * fabs(answer->objective);
    if (gap > allowed) {
        blur(data->n, answer->x, units.x, 0, v->x_blur);
        blur(data->rows, m.z, units.y, 0, v->y_blur);
        spread_blur(v, v->row_allowance);
        matrix_add_magnitudes(&data->P, v->x_blur, NULL, v->dual_allowance, NULL);
        double outward = 0, linear = 0, linear_size = 0;
        for (int j = 0; j < data->n; j++) {
            const double x = answer->x[j], rounding = fabs(x) * v->dual_allowance[j];
            allowed += rounding + ROUNDING * fabs(x * data->q[j]);
            outward += isinf(x > 0 ? data->ub[j] : data->lb[j]) ? rounding : 0;
            linear += x * data->q[j];
            linear_size += fabs(x * data->q[j]);
        }
        for (int r = 0; r < data->rows; r++)
            allowed += fabs(m.z[r]) * v->row_allowance[r];
        /* Far enough along a ray, rounding hides the descent. */
        if (fabs(linear) > 1e-10 * linear_size && outward > 0.1 * fabs(linear) &&
            outward > 1e-3 * fabs(answer->objective))
            return INFINITY;
    }
    weigh(gap, allowed, &excess);
    return excess;
}

bool qp_verify_optimum(struct qp_verifier *v, struct qp_units units, struct qp_answer *answer)
{
    const struct qp_data *data = v->data;
    const struct qp_multipliers m = answer->multipliers;
    const double *x = answer->x, absolute = v->options.absolute_tolerance;
    struct qp_residuals *residuals = &answer->residuals;
    matrix_multiply_symmetric(&data->P, x, v->Px);
    multiply_rows(v, x, m.z, answer->activity);
    for (int j = 0; j < data->n; j++)
        v->balance[j] = v->Px[j] + data->q[j] + (v->balance[j] - m.z_lb[j] + m.z_ub[j]);
    const struct dual_sums sums = sum_duals(data, m, x, answer->activity);
    const long double linear = precise_dot((struct row){data->n, data->q, NULL}, x);
    const long double curvature = find_curvature(v, x, (double)linear);
    answer->objective = (double)(curvature / 2 + linear);
    answer->dual_objective = (double)(-curvature / 2 - sums.value);
    residuals->gap = (double)fabsl(curvature + linear + sums.value);
    residuals->dual = vector_largest(data->n, v->balance);
    if (!(absolute > 0)) {
        blur(data->n, x, units.x, v->options.tolerance, v->x_blur);
        blur(data->rows, m.z, units.y, v->options.tolerance, v->y_blur);
        spread_blur(v, v->row_allowance);
    }
    double excess = judge_rows(v, x, answer->activity, &residuals->primal);
    if (absolute > 0) {
        weigh(residuals->dual, absolute, &excess);
        weigh(residuals->gap, absolute + ROUNDING * fabs(answer->objective), &excess);
    } else {
        excess = larger(excess, judge_relative(v, units, answer, sums));
    }
    /* A P that is convex only as printed can have a saddle, where x'Px cancels a positive q'x. */
    const bool saddle = curvature < 0 && fabsl(curvature + linear) < linear / 2;
    const bool sound =
        sums.signs_hold && !saddle && isfinite(residuals->gap + vector_total(data->n, v->balance));
    answer->excess = sound ? excess : INFINITY;
    return answer->excess <= 1;
}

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
    const struct dual_sums sums = sum_duals(data, certificate, NULL, NULL);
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
