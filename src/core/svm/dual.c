#include "core/svm/dual.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <float.h>
#include <math.h>

static void set_variable(struct dual *dual, int t, double signed_bound, double cost)
{
    dual->lower[t] = smaller(signed_bound, 0);
    dual->upper[t] = larger(signed_bound, 0);
    dual->cost[t] = cost;
}

/* The nu forms fix the sums above and below zero apart, at nu times their mean capacity. A fold too
 * lopsided for that gets the most that it can hold. */
static void split_by_sign(struct dual *dual, int split, double nu)
{
    const double above = vector_total(dual->size, dual->upper),
                 below = vector_total(dual->size, dual->lower);
    const double copies = (double)dual->size / larger(dual->points, 1);
    dual->groups = 2;
    dual->split = split;
    dual->totals[0] =
        smaller(nu * (above + below) / (2 * larger(copies, 1)), smaller(above, below));
    dual->totals[1] = -dual->totals[0];
}

enum error_code dual_create(const struct svm_problem *problem, const struct samples *samples,
                            const double *weights, struct subset subset, struct arena *arena,
                            struct dual *dual)
{
    const int n = subset.count, size = problem->type == SVM_REGRESSION ? 2 * n : n;
    const bool nu_form = problem->nu > 0;
    *dual = (struct dual){samples,
                          n,
                          subset.rows,
                          size,
                          ARENA_NEW(arena, double, size),
                          ARENA_NEW(arena, double, size),
                          ARENA_NEW(arena, double, size),
                          1,
                          size,
                          {0, 0}};
    TRY(arena_status(arena));
    for (int p = 0; p < n; p++) {
        const double weight = weights[subset.rows[p]], sign = p < subset.positives ? 1 : -1;
        if (problem->type == SVM_REGRESSION) {
            const double target = problem->targets[subset.rows[p]],
                         tube = nu_form ? 0 : problem->epsilon;
            set_variable(dual, p, problem->C * weight, tube - target);
            set_variable(dual, n + p, -problem->C * weight, -tube - target);
        } else if (problem->type == SVM_ONE_CLASS) {
            set_variable(dual, p, weight, 0);
        } else {
            set_variable(dual, p, sign * weight * (nu_form ? 1 : problem->C), nu_form ? 0 : -sign);
        }
    }
    if (problem->type == SVM_ONE_CLASS)
        dual->totals[0] = problem->nu * vector_total(n, dual->upper);
    else if (nu_form)
        split_by_sign(dual, problem->type == SVM_REGRESSION ? n : subset.positives, problem->nu);
    return ERR_NONE;
}

void dual_start(const struct dual *dual, double *beta)
{
    double left[2] = {dual->totals[0], dual->totals[1]};
    for (int t = 0; t < dual->size; t++) {
        beta[t] = clamp(left[dual_group(dual, t)], dual->lower[t], dual->upper[t]);
        left[dual_group(dual, t)] -= beta[t];
    }
}

/* How far variable t may move to take up an excess. Those strictly inside their bounds go first,
 * so that none leaves a bound; then the nonzero ones, so that no support vector is added. */
static double room_for(const struct dual *dual, const double *beta, int t, double excess,
                       int resort)
{
    const double down = beta[t] - dual->lower[t], up = dual->upper[t] - beta[t];
    return resort == 0                   ? smaller(down, up)
           : resort == 1 && beta[t] == 0 ? 0
           : excess > 0                  ? down
                                         : up;
}

static void restore_total(const struct dual *dual, int first, int end, double total, double *beta)
{
    for (int resort = 0; resort < 3; resort++) {
        long double sum = -total;
        for (int t = first; t < end; t++)
            sum += beta[t];
        const double excess = (double)sum;
        double room = 0;
        if (resort > 0 && fabs(excess) <= 4 * DBL_EPSILON * vector_total(end - first, beta + first))
            return;
        for (int t = first; t < end; t++)
            room += room_for(dual, beta, t, excess, resort);
        if (room == 0 || (room < fabs(excess) && resort < 2))
            continue;
        for (int t = first; t < end; t++)
            beta[t] = clamp(beta[t] - excess / room * room_for(dual, beta, t, excess, resort),
                            dual->lower[t], dual->upper[t]);
        return;
    }
}

void dual_make_feasible(const struct dual *dual, double *beta)
{
    for (int t = 0; t < dual->size; t++)
        beta[t] = clamp(beta[t], dual->lower[t], dual->upper[t]);
    restore_total(dual, 0, dual->split, dual->totals[0], beta);
    restore_total(dual, dual->split, dual->size, dual->totals[1], beta);
}
