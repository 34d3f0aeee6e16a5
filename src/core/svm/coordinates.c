/* Dual coordinate descent with shrinking (Hsieh et al., 2008). That method has no intercept, so the
 * sums that the dual fixes are held by an augmented Lagrangian, whose multiplier is the intercept.
 */
#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/svm/shuffle.h"
#include "core/svm/solver.h"

#include <math.h>

static const double PENALTY_SHARE = 0.1; /* of the mean squared norm of a row */

static const double OVER_RELAXATION = 1.5;
enum { LOOK_AHEAD = 3 };

struct descent {
    const struct dual *dual;
    double *beta, *weights, *norms;
    int *order, active;
    double penalty;                 /* on the squared excess of a sum */
    double intercept[2], excess[2]; /* for each group */
    double highest, lowest;         /* the extreme projected gradients of the last pass */
    double leeway; /* how far the intercept may yet move before those asleep are in doubt */
    uint64_t random;
    double work;
};

static struct row row_of(const struct dual *dual, int t)
{
    return matrix_row(&dual->samples->X, dual->rows[dual_point(dual, t)]);
}

/* Rows come in random order, so without this each one waits for memory. */
static void prefetch_row(struct row row)
{
    for (int k = 0; k < row.count; k += 8) {
        __builtin_prefetch(row.values + k);
        __builtin_prefetch(row.index + k);
    }
}

static void restart_from(struct descent *d, const struct checked *point)
{
    const struct dual *dual = d->dual;
    vector_copy(dual->size, point->beta, d->beta);
    vector_fill(dual->samples->X.cols, 0, d->weights);
    for (int t = 0; t < dual->size; t++)
        if (d->beta[t] != 0)
            row_add(row_of(dual, t), d->beta[t], d->weights);
    for (int group = 0; group < 2; group++) {
        d->intercept[group] = point->verdict.levels[group];
        d->excess[group] = 0;
    }
}

static void wake_all(struct descent *d)
{
    d->active = d->dual->size;
    d->highest = INFINITY;
    d->lowest = -INFINITY;
}

static void pass_once(struct descent *d)
{
    const struct dual *dual = d->dual;
    double highest = 0, lowest = 0;
    const bool whole = d->active == dual->size;
    shuffle(d->active, d->order, &d->random);
    for (int k = 0; k < d->active; k++) {
        const int t = d->order[k], group = dual_group(dual, t);
        const struct row row = row_of(dual, t);
        if (k + LOOK_AHEAD < d->active)
            prefetch_row(row_of(dual, d->order[k + LOOK_AHEAD]));
        const double gradient = row_dot(row, d->weights) + dual->cost[t] + d->intercept[group] +
                                d->penalty * d->excess[group];
        d->work += 10 + 2 * row.count;
        if (gradient > 0 ? d->beta[t] == dual->lower[t] : d->beta[t] == dual->upper[t]) {
            if (gradient > d->highest || gradient < d->lowest) {
                d->order[k--] = d->order[--d->active];
                d->order[d->active] = t;
            }
            continue;
        }
        highest = larger(gradient, highest);
        lowest = smaller(gradient, lowest);
        const double curvature = d->norms[dual_point(dual, t)] + d->penalty;
        const double moved = clamp(d->beta[t] - OVER_RELAXATION * gradient / curvature,
                                   dual->lower[t], dual->upper[t]);
        row_add(row, moved - d->beta[t], d->weights);
        d->excess[group] += moved - d->beta[t];
        d->beta[t] = moved;
    }
    d->leeway = whole ? highest - lowest : d->leeway;
    for (int group = 0; group < dual->groups; group++) {
        d->intercept[group] += d->penalty * d->excess[group];
        d->leeway -= fabs(d->penalty * d->excess[group]);
    }
    d->highest = highest;
    d->lowest = lowest;
}

static enum error_code descend(struct descent *d, struct verifier *verifier,
                               const struct task *task, struct effort *effort)
{
    double aim = verifier->tolerance;
    restart_from(d, &verifier->latest);
    wake_all(d);
    while (!verifier_passed(verifier)) {
        const enum error_code code = task_poll(task);
        TRY(code == ERR_DEADLINE ? ERR_NONE : code);
        if (code || d->work > effort->patience || effort->iterations >= effort->max_iterations ||
            aim < 1e-3 * verifier->tolerance)
            return verifier_offer(verifier, d->beta);
        const bool whole = d->active == d->dual->size;
        pass_once(d);
        effort->iterations++;
        const double spread = d->highest - d->lowest;
        task_report(task, (struct progress){(int)effort->iterations,
                                            verifier->latest.verdict.objective, spread});
        /* If all that could restore a sum are asleep, the intercept runs off. */
        if (spread > aim && d->leeway > 0)
            continue;
        /* Restoring the sums moves a gradient by up to their excess times a typical norm. */
        const double excess = fabs(d->excess[0]) + fabs(d->excess[1]);
        if (whole && spread <= aim && excess * d->penalty <= PENALTY_SHARE * aim) {
            TRY(verifier_offer(verifier, d->beta));
            restart_from(d, &verifier->latest);
            aim *= 0.7;
        }
        wake_all(d);
    }
    return ERR_NONE;
}

enum error_code solve_by_coordinates(struct verifier *verifier, const struct task *task,
                                     struct effort *effort)
{
    const struct dual *dual = verifier->dual;
    struct descent d = {.dual = dual,
                        .beta = ARENA_NEW(task->arena, double, dual->size),
                        .weights = ARENA_NEW(task->arena, double, dual->samples->X.cols),
                        .norms = ARENA_NEW(task->arena, double, dual->points),
                        .order = ARENA_NEW(task->arena, int, dual->size)};
    TRY(arena_status(task->arena));
    for (int t = 0; t < dual->size; t++)
        d.order[t] = t;
    for (int p = 0; p < dual->points; p++)
        d.norms[p] = samples_diagonal(dual->samples, dual->rows[p]);
    const double mean_norm = vector_total(dual->points, d.norms) / dual->points;
    d.penalty = mean_norm > 0 ? PENALTY_SHARE * mean_norm : 1;
    return descend(&d, verifier, task, effort);
}
