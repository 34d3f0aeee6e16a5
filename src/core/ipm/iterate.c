/* The iterate: its residuals, its measures, and the step to the next one. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

/* Sets y from z, except on equalities, and the residuals of the slacks. Returns the largest. */
VECTORISED static double measure_slacks(struct ipm *ipm)
{
    const struct sides sides = ipm->sides;
    const double *restrict v = ipm->v, *restrict s = ipm->at.s, *restrict z = ipm->at.z;
    double *restrict y = ipm->y, *restrict residual = ipm->slack_residual, largest = 0;
    for (int a = 0; a < ipm->linear; a++)
        y[a] *= ipm->is_equality[a];
    for (int k = 0; k < sides.count; k++)
        y[sides.index[k]] += sides.sign[k] * z[k];
#pragma omp simd reduction(max : largest)
    for (int k = 0; k < sides.count; k++) {
        residual[k] = sides.sign[k] * v[sides.index[k]] - sides.limit[k] + s[k];
        largest = larger(fabs(residual[k]) - 1e-15 * s[k], largest);
    }
    for (int k = sides.count, a = ipm->linear; a < ipm->size; k++, a++) {
        y[a] = z[k];
        residual[k] = v[a] - ipm->problem.offset[a - ipm->linear] + s[k];
        largest = larger(fabs(residual[k]), largest);
    }
    return largest;
}

VECTORISED static void measure_variables(struct ipm *ipm)
{
    const int n = ipm->n;
    const double *x = ipm->v, *y = ipm->y, *Px = ipm->Px, *Cty = ipm->Cty, *q = ipm->problem.q;
    double *residual = ipm->residual;
    double largest = 0, term = 0, x_largest = 0, x_total = 0, curvature = 0, linear = 0;
#pragma omp simd reduction(max : largest, term, x_largest) reduction(+ : x_total, curvature, linear)
    for (int j = 0; j < n; j++) {
        residual[j] = -(Px[j] + q[j] + Cty[j] + y[j]);
        largest = larger(fabs(residual[j]), largest);
        term = larger(fabs(Px[j]) + fabs(q[j]) + fabs(Cty[j]), term);
        x_largest = larger(fabs(x[j]), x_largest);
        x_total += fabs(x[j]);
        curvature += x[j] * Px[j];
        linear += x[j] * q[j];
    }
    ipm->now.dual = largest;
    ipm->now.objective = curvature / 2 + linear;
    ipm->sizes = (struct magnitudes){
        x_largest + IPM_SMALL, term + IPM_SMALL, x_total + IPM_SMALL, IPM_SMALL, curvature, 0};
}

/* Returns the largest residual of an equality. */
VECTORISED static double measure_rows(struct ipm *ipm)
{
    const int n = ipm->n, size = ipm->size;
    const double *v = ipm->v, *y = ipm->y, *b = ipm->equal_to, *is_equality = ipm->is_equality;
    double *residual = ipm->residual, largest = 0, v_largest = 0, y_total = 0, support = 0;
#pragma omp simd reduction(max : largest, v_largest) reduction(+ : y_total, support)
    for (int a = n; a < size; a++) {
        residual[a] = b[a] - is_equality[a] * v[a];
        largest = larger(fabs(residual[a]), largest);
        v_largest = larger(fabs(v[a]), v_largest);
        y_total += fabs(y[a]);
        support += b[a] * y[a];
    }
    ipm->sizes.primal = larger(ipm->sizes.primal, v_largest);
    ipm->sizes.y_total += y_total + vector_total(n, y);
    ipm->sizes.support = support + vector_dot(ipm->sides.count, ipm->sides.limit, ipm->at.z) +
                         vector_dot(size - ipm->linear, ipm->problem.offset, y + ipm->linear);
    return largest;
}

/* Steps update the products, and so leave in them the rounding of earlier, larger iterates. */
static bool products_are_stale(const struct ipm *ipm)
{
    return ipm->products_merit == INFINITY || ipm->now.merit < 1e-4 * ipm->products_merit ||
           ipm->now.merit < 1e-9;
}

void ipm_measure(struct ipm *ipm)
{
    const struct kkt *kkt = &ipm->problem.kkt;
    struct ipm_measures *now = &ipm->now;
    const bool stale = products_are_stale(ipm);
    double slack_error = measure_slacks(ipm);
    if (stale) {
        kkt->ops->multiply(kkt->self, ipm->v, ipm->y + ipm->n,
                           (struct kkt_products){ipm->Px, ipm->v + ipm->n, ipm->Cty});
        slack_error = measure_slacks(ipm);
    }
    measure_variables(ipm);
    now->primal = larger(slack_error, measure_rows(ipm));
    now->gap = vector_dot(ipm->cone.size, ipm->at.s, ipm->at.z);
    const double dual_objective = -ipm->sizes.curvature / 2 - ipm->sizes.support;
    const double objective_size = larger(fabs(now->objective), fabs(dual_objective)) + IPM_SMALL;
    now->merit = larger(larger(now->primal / ipm->sizes.primal, now->dual / ipm->sizes.dual),
                        now->gap / objective_size);
    if (!isfinite(now->objective + ipm->sizes.y_total + now->gap))
        now->merit = INFINITY;
    if (stale)
        ipm->products_merit = smaller(now->merit, 1);
}

/* Tapia's indicator: a side will hold if its slack shrinks faster than its multiplier. */
VECTORISED static int guess_held_sides(const struct ipm *ipm)
{
    const int count = ipm->sides.count;
    const struct cone_pair step = ipm->step.pair;
    const double *inverse_s = ipm->cone.inverse_s, *inverse_z = ipm->cone.inverse_z;
    double *held = ipm->sides.held, changes = 0;
#pragma omp simd reduction(+ : changes)
    for (int k = 0; k < count; k++) {
        const double guess = step.s[k] * inverse_s[k] < step.z[k] * inverse_z[k] ? 1 : 0;
        changes += fabs(guess - held[k]);
        held[k] = guess;
    }
    return (int)changes;
}

static void move(struct ipm *ipm, struct step_lengths lengths)
{
    const int n = ipm->n, rows = ipm->size - n;
    const struct direction *step = &ipm->step;
    vector_add(n, lengths.primal, step->u, ipm->v);
    vector_add(rows, lengths.primal, ipm->step_products.Cx, ipm->v + n);
    vector_add(n, lengths.primal, ipm->step_products.Px, ipm->Px);
    vector_add(ipm->cone.size, lengths.primal, step->pair.s, ipm->at.s);
    vector_add(rows, lengths.dual, step->u + n, ipm->y + n);
    vector_add(n, lengths.dual, ipm->step_products.Cty, ipm->Cty);
    vector_add(ipm->cone.size, lengths.dual, step->pair.z, ipm->at.z);
}

/* A step that leaves a block's cone, because its limit was an estimate, is partly taken back. */
enum error_code ipm_advance(struct ipm *ipm, struct step_lengths lengths)
{
    enum { MOST_RETREATS = 8 };
    move(ipm, lengths);
    ipm->now.undecided = guess_held_sides(ipm);
    ipm->now.iteration++;
    ipm->steps++;
    for (int retreats = 1; !cone_admit(&ipm->cone, ipm->at); retreats++) {
        const double share = 0.1 * retreats;
        if (retreats > MOST_RETREATS)
            return ERR_PIVOT;
        move(ipm, (struct step_lengths){-share * lengths.primal, -share * lengths.dual});
        lengths = (struct step_lengths){(1 - share) * lengths.primal, (1 - share) * lengths.dual};
    }
    return ERR_NONE;
}

int ipm_iterations(const struct ipm *ipm)
{
    return ipm->now.iteration;
}

struct ipm_point ipm_current(const struct ipm *ipm)
{
    return (struct ipm_point){ipm->v, ipm->y, ipm->at.s + ipm->sides.count};
}
