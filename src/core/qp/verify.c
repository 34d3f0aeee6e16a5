#include "core/qp/verify.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/qp/dual_sums.h"
#include "core/qp/verify_blocks.h"

#include <string.h>

/* The share of its terms that rounding may leave in a sum. */
static const double ROUNDING = 1e-14;

/* In the relative test a value counts as at least and at most so many of its unit. */
static const double LEAST_UNITS = 1e-3, MOST_UNITS = 1e2;

/* Rounding is allowed for only in values up to so many units. */
static const double MOST_ROUNDED_UNITS = 1e9;

/* Beyond so many units, a point gets no allowance from a block. */
static const double FAR_UNITS = 1e4;

enum error_code qp_verifier_create(const struct qp_data *data, const struct qp_options *options,
                                   const struct task *task, struct qp_verifier *verifier)
{
    struct arena *arena = task->arena;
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
        .slack = ARENA_NEW(arena, double, data->B.rows),
        .membership = data->block_count ? membership_create(data, task) : NULL,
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

/* activity = (Gx, Ax, Bx), and balance = the rows times z, which runs through all three. */
static void multiply_rows(const struct qp_verifier *v, const double *x, const double *z,
                          double *activity)
{
    const struct qp_data *data = v->data;
    matrix_multiply_both(&data->G, x, z, activity, v->balance);
    matrix_multiply_both(&data->A, x, z + data->G.rows, activity + data->G.rows, v->scratch);
    vector_add(data->n, 1, v->scratch, v->balance);
    if (data->block_count == 0)
        return;
    const int linear = qp_linear_rows(data);
    matrix_multiply_both(&data->B, x, z + linear, activity + linear, v->scratch);
    vector_add(data->n, 1, v->scratch, v->balance);
}

static double most_units(int count, const double *values, const double *units)
{
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = units[k] > 0 ? larger(fabs(values[k]) / units[k], largest) : largest;
    return largest;
}

/* How far each value may be off: a share of itself, within bounds set by its unit, so that zero
 * has some room and a runaway value does not buy any; and rounding. */
static void blur(int count, const double *values, const double *units, double share, double *out)
{
    const double largest = most_units(count, values, units);
    const double least = LEAST_UNITS * smaller(largest, 1);
    for (int k = 0; k < count; k++) {
        const double size = fabs(values[k]), unit = units[k];
        const double counted = unit > 0 ? clamp(size, least * unit, MOST_UNITS * unit) : size;
        out[k] = share * counted + ROUNDING * (unit > 0 ? smaller(size + 0.1 * largest * unit,
                                                                  MOST_ROUNDED_UNITS * unit)
                                                        : size);
    }
}

/* Blurs x and the rows' multipliers z, and sets what that allows each row and each entry of
 * G'z + A'y. */
static void spread_blur(const struct qp_verifier *v, struct qp_units units, const double *x,
                        const double *z, double share)
{
    const struct qp_data *data = v->data;
    const int m = data->G.rows, linear = qp_linear_rows(data);
    blur(data->n, x, units.x, share, v->x_blur);
    if (data->block_count) {
        memmove(v->y_blur, z, data->rows * sizeof *z);
        qp_count_block_multipliers(data, v->y_blur);
    }
    blur(data->rows, data->block_count ? v->y_blur : z, units.y, share, v->y_blur);
    vector_fill(data->rows, 0, v->row_allowance);
    vector_fill(data->n, 0, v->dual_allowance);
    matrix_add_magnitudes(&data->G, v->x_blur, v->y_blur, v->row_allowance, v->dual_allowance);
    matrix_add_magnitudes(&data->A, v->x_blur, v->y_blur + m, v->row_allowance + m,
                          v->dual_allowance);
    matrix_add_magnitudes(&data->B, v->x_blur, v->y_blur + linear, v->row_allowance + linear,
                          v->dual_allowance);
}

static double violation_of(const struct qp_data *data, int r, double activity)
{
    const double over = activity - qp_row_upper(data, r);
    return r < data->G.rows ? over : fabs(over);
}

bool qp_is_void_row(const struct qp_verifier *v, int r)
{
    return r < qp_linear_rows(v->data) && violation_of(v->data, r, 0) <= v->empty_row_slack &&
           row_is_zero(qp_row(v->data, r));
}

/* Raises *worst to error / allowed; a NaN fails. */
static void weigh(double error, double allowed, double *worst)
{
    if (error <= 0 || error <= *worst * allowed)
        return;
    *worst = allowed > 0 && error > 0 ? larger(error / allowed, *worst) : INFINITY;
}

/* Completes row_allowance from the spread blur. Returns the excess, and the largest violation. */
static double judge_rows(const struct qp_verifier *v, const double *x, const double *activity,
                         double *largest)
{
    const struct qp_data *data = v->data;
    const double absolute = v->options.absolute_tolerance;
    double excess = *largest = 0;
    for (int r = 0; r < qp_linear_rows(data); r++) {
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
    const double *none = v->y_blur;
    vector_fill(v->data->rows, 0, v->y_blur);
    multiply_rows(v, x, none, activity);
    spread_blur(v, (struct qp_units){x_units, none}, x, none, v->options.tolerance);
    v->far = v->data->block_count && most_units(v->data->n, x, x_units) > FAR_UNITS;
    return judge_rows(v, x, activity, &largest) <= 1 &&
           qp_judge_blocks(v, x, activity, NULL).excess <= 1;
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

/* What rounding alone may put into the gap. Far enough along a ray, rounding hides the descent, so
 * a point where it could is allowed nothing. */
static double gap_rounding(const struct qp_verifier *v, struct qp_units units,
                           const struct qp_answer *answer)
{
    const struct qp_data *data = v->data;
    const double *x = answer->x, *z = answer->multipliers.z;
    double total = 0, far_out = 0, linear = 0, linear_size = 0;
    spread_blur(v, units, x, z, 0);
    matrix_add_magnitudes(&data->P, v->x_blur, NULL, v->dual_allowance, NULL);
    for (int j = 0; j < data->n; j++) {
        const double rounding = fabs(x[j]) * v->dual_allowance[j];
        const bool unchecked = isinf(x[j] > 0 ? data->ub[j] : data->lb[j]);
        total += rounding;
        far_out += unchecked && fabs(x[j]) > MOST_UNITS * units.x[j] ? rounding : 0;
        linear += x[j] * data->q[j];
        linear_size += fabs(x[j] * data->q[j]);
    }
    for (int r = 0; r < data->rows; r++)
        total += fabs(z[r]) * v->row_allowance[r];
    const bool may_hide_descent = fabs(linear) > 1e-10 * linear_size &&
                                  far_out > 0.1 * fabs(linear) &&
                                  far_out > 1e-3 * fabs(answer->objective);
    return may_hide_descent ? -INFINITY : total + ROUNDING * linear_size;
}

/* No finish takes a cone program to an optimum of exactly zero. So its objective counts as at least
 * what the least counted variables would cost, unless the point is running off towards an infimum.
 * Units can be far too large, so no variable's cost may swamp another's altogether, and an
 * objective that is plainly not zero counts as no more than a share of its terms and the dual's. */
static double least_objective(const struct qp_verifier *v, const double *units,
                              const struct qp_answer *answer, double dual_terms)
{
    const struct qp_data *data = v->data;
    const double *x = answer->x;
    if (data->block_count == 0 || v->far)
        return 0;
    const double reach = smaller(most_units(data->n, x, units), 1);
    double largest = 0, least = INFINITY, terms = dual_terms;
    for (int j = 0; j < data->n; j++) {
        terms += fabs(x[j]) * (fabs(data->q[j]) + fabs(v->Px[j]));
        const double size = reach * units[j];
        const double cost = (fabs(data->q[j]) + matrix_at(&data->P, j, j) * size) * size;
        largest = larger(cost, largest);
        least = cost > 0 ? smaller(cost, least) : least;
    }
    largest = smaller(largest, least / (LEAST_UNITS * LEAST_UNITS));
    const bool zero = fabs(answer->objective) <= v->options.tolerance * LEAST_UNITS * largest;
    return LEAST_UNITS * (zero ? largest : smaller(terms, largest));
}

/* The relative test on the gradient and the gap; balance holds the dual residual. The gap is
 * summed without cancellation, so that a violation with a large multiplier cannot hide in it. */
static double judge_relative(const struct qp_verifier *v, struct qp_units units,
                             struct qp_answer *answer, struct dual_sums sums)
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
    const double allowed = tolerance * larger(least_objective(v, units.x, answer, sums.terms),
                                              fabs(answer->objective));
    answer->near_zero = gap > tolerance * fabs(answer->objective);
    weigh(gap,
          gap > allowed && !data->block_count ? allowed + gap_rounding(v, units, answer) : allowed,
          &excess);
    return excess;
}

/* Sets the objectives and the dual residual and gap. False if the point cannot be a minimum. */
static bool evaluate(const struct qp_verifier *v, struct qp_answer *answer, struct dual_sums *found)
{
    const struct qp_data *data = v->data;
    const struct qp_multipliers m = answer->multipliers;
    const double *x = answer->x;
    matrix_multiply_symmetric(&data->P, x, v->Px);
    multiply_rows(v, x, m.z, answer->activity);
    for (int j = 0; j < data->n; j++)
        v->balance[j] = v->Px[j] + data->q[j] + (v->balance[j] - m.z_lb[j] + m.z_ub[j]);
    const struct dual_sums sums = qp_sum_duals(data, m, x, answer->activity);
    const long double linear = precise_dot((struct row){data->n, data->q, NULL}, x);
    const long double curvature = find_curvature(v, x, (double)linear);
    answer->objective = (double)(curvature / 2 + linear);
    answer->dual_objective = (double)(-curvature / 2 - sums.value);
    answer->residuals.gap = (double)fabsl(curvature + linear + sums.value);
    answer->residuals.dual = vector_largest(data->n, v->balance);
    *found = sums;
    /* A P that is convex only as printed can have a saddle, where x'Px cancels a positive q'x. */
    const bool saddle = curvature < 0 && fabsl(curvature + linear) < linear / 2;
    return sums.signs_hold && !saddle && qp_block_multipliers_hold(v, m.z) &&
           isfinite(answer->residuals.gap + vector_total(data->n, v->balance));
}

bool qp_verify_optimum(struct qp_verifier *v, struct qp_units units, struct qp_answer *answer)
{
    const double absolute = v->options.absolute_tolerance;
    struct qp_residuals *residuals = &answer->residuals;
    struct dual_sums sums;
    const bool sound = evaluate(v, answer, &sums);
    if (!(absolute > 0))
        spread_blur(v, units, answer->x, answer->multipliers.z, v->options.tolerance);
    double excess = judge_rows(v, answer->x, answer->activity, &residuals->primal);
    if (v->data->block_count) {
        v->far = most_units(v->data->n, answer->x, units.x) > FAR_UNITS;
        const struct block_verdict blocks =
            qp_judge_blocks(v, answer->x, answer->activity, answer->multipliers.z);
        excess = larger(blocks.excess, excess);
        residuals->primal = larger(blocks.violation, residuals->primal);
        sums.complementarity += blocks.cost;
    }
    if (absolute > 0) {
        weigh(residuals->dual, absolute, &excess);
        weigh(residuals->gap, absolute + ROUNDING * fabs(answer->objective), &excess);
    } else {
        excess = larger(excess, judge_relative(v, units, answer, sums));
    }
    answer->excess = sound ? excess : INFINITY;
    return answer->excess <= 1;
}
