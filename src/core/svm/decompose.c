/* Each round solves for a working set, and then updates the expansion at the active points in one
 * blocked pass, in float32 where that will do. Kernel values are recomputed rather than stored:
 * that is quicker than memory unless the features are many. Once the active points are optimal the
 * verifier checks all of them, and its float64 values restart the rounds if some are not. */
#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/svm/expansion.h"
#include "core/svm/selection.h"
#include "core/svm/smo.h"
#include "core/svm/solver.h"

#include <math.h>

enum {
    STEPS_PER_VARIABLE = 30,
    LEAST_CAPACITY = 64,
    MOST_CAPACITY = 2048,
    MOST_FRUITLESS_CHECKS = 3
};

/* Rough costs in nanoseconds: of a step for each variable of the set, of selection for each active
 * point, and of a float64 kernel value beside a float32 one. */
static const double STEP_COST = 0.3, SELECTION_COST = 15, FLOAT64_COST = 2.5;

/* The aim is a little inside the tolerance, to leave room for the errors of float32. */
static const double AIM = 0.9;

struct decomposition {
    struct verifier *verifier;
    const struct dual *dual;
    const struct task *task;
    struct effort *effort;
    enum precision precision;
    double *beta, *before;
    struct active active;
    struct selector selector;
    struct expansion change;
    struct arena basis_arena;
    struct basis basis; /* of the active points; without samples until it is needed */
    double work, began;
};

static void restart_from_verifier(struct decomposition *d)
{
    const struct dual *dual = d->dual;
    vector_copy(dual->size, d->verifier->latest.beta, d->beta);
    vector_copy(dual->points, d->verifier->latest.f, d->active.f);
    d->active.count = dual->points;
    for (int p = 0; p < dual->points; p++) {
        d->active.points[p] = p;
        d->active.rows[p] = dual->rows[p];
    }
    d->basis.samples = NULL;
}

static enum error_code solve_working_set(struct decomposition *d, double tolerance, bool *converged)
{
    const struct selector *s = &d->selector;
    const struct working_set set = {d->dual, d->precision, s->count, s->variables, s->wanted};
    const long left = d->effort->max_iterations - d->effort->iterations;
    struct smo_run run = {.tolerance = tolerance,
                          .max_steps =
                              (long)smaller((double)left, STEPS_PER_VARIABLE * (s->count + 100.0))};
    struct arena scratch = arena_child(d->task->arena);
    const struct task in_scratch = task_in(d->task, &scratch);
    for (int i = 0; i < s->count; i++)
        d->before[i] = d->beta[s->variables[i]];
    const enum error_code code = smo_solve(&set, &in_scratch, d->beta, &run);
    arena_free(&scratch);
    d->effort->iterations += run.steps;
    d->work += (s->count + 200) *
               (STEP_COST * (double)run.steps + samples_cost(d->dual->samples) * run.rows_computed);
    *converged = run.converged;
    return code;
}

static enum error_code update_active(struct decomposition *d)
{
    const struct selector *s = &d->selector;
    struct expansion *change = &d->change;
    change->count = 0;
    for (int i = 0; i < s->count; i++) {
        change->rows[change->count] = d->dual->rows[dual_point(d->dual, s->variables[i])];
        change->coefficients[change->count] = d->beta[s->variables[i]] - d->before[i];
        change->count += change->coefficients[change->count] != 0;
    }
    d->work += d->active.count * (SELECTION_COST + samples_cost(d->dual->samples) * change->count);
    if (d->dual->samples->kernel.kind == SVM_LINEAR)
        return expansion_add_at(d->dual->samples, d->precision, *change, d->active.count,
                                d->active.rows, d->task, d->active.f);
    if (!d->basis.samples) {
        arena_free(&d->basis_arena);
        TRY(basis_create(d->dual->samples, d->precision, d->active.count, d->active.rows,
                         &d->basis_arena, &d->basis));
    }
    return expansion_add(&d->basis, *change, d->task, d->active.f);
}

static double work_of_check(const struct decomposition *d)
{
    struct samples unshared = *d->dual->samples;
    unshared.shared = NULL;
    int nonzero = 0;
    for (int t = 0; t < d->dual->size; t++)
        nonzero += d->beta[t] != 0;
    return unshared.kernel.kind == SVM_LINEAR
               ? 0
               : FLOAT64_COST * samples_cost(&unshared) * nonzero * d->dual->points;
}

/* The last check cannot be cut short, so the rounds stop in time to leave room for it. */
static bool must_stop(const struct decomposition *d, double check)
{
    const double now = clock_seconds(),
                 seconds_per_work = d->work > 0 ? (now - d->began) / d->work : 0;
    struct effort *effort = d->effort;
    effort->out_of_time = now + check * seconds_per_work > d->task->deadline;
    return effort->out_of_time || effort->iterations >= effort->max_iterations ||
           d->work > effort->patience;
}

/* Rounds until the active points are optimal, or until so much work is done that a check is cheap
 * beside it and worth having, since float32 may be going in circles. */
static enum error_code run_rounds(struct decomposition *d, double tolerance, bool *stopped)
{
    const double work_before = d->work;
    for (int round = 0;; round++) {
        TRY(task_poll(d->task));
        const struct extremes extremes = find_extremes(d->dual, &d->active, d->beta);
        const double check = round % 4 ? 0 : work_of_check(d);
        *stopped = must_stop(d, check);
        if (*stopped || !(extremes.violation > tolerance) ||
            (round % 4 == 0 && round > 0 && d->work - work_before > 30 * check + work_before + 1e7))
            return ERR_NONE;
        task_report(d->task,
                    (struct progress){(int)d->effort->iterations,
                                      d->verifier->latest.verdict.objective, extremes.violation});
        if (shrink_active(d->dual, &d->active, d->beta, &extremes))
            d->basis.samples = NULL;
        select_working_set(&d->selector, &d->active, d->beta, &extremes);
        const double share = d->selector.is_everything ? 1e-4 : 0.1;
        const double inner = larger(share * extremes.violation,
                                    d->selector.is_everything ? tolerance : 0.7 * tolerance);
        bool converged = false;
        TRY(solve_working_set(d, inner, &converged));
        if (d->selector.is_everything && converged && inner == tolerance)
            return ERR_NONE;
        TRY(update_active(d));
    }
}

static enum error_code decompose(struct decomposition *d)
{
    struct verifier *verifier = d->verifier;
    double tolerance = AIM * verifier->tolerance, lowest = INFINITY;
    bool stopped = false;
    for (int fruitless = 0;
         !verifier_passed(verifier) && !stopped && fruitless < MOST_FRUITLESS_CHECKS;) {
        const double violation = verifier->latest.verdict.violation;
        restart_from_verifier(d);
        const enum error_code code = run_rounds(d, tolerance, &stopped);
        stopped |= code == ERR_DEADLINE;
        TRY(code == ERR_DEADLINE ? ERR_NONE : code);
        TRY(verifier_offer(verifier, d->beta));
        const struct verdict *verdict = &verifier->latest.verdict;
        fruitless =
            verdict->objective < lowest || verdict->violation < violation / 2 ? 0 : fruitless + 1;
        lowest = smaller(verdict->objective, lowest);
        tolerance = larger(0.7 * tolerance, 0.3 * verifier->tolerance);
    }
    return ERR_NONE;
}

/* The set's kernel matrix takes at most a sixteenth of the free memory. */
static int capacity_for(const struct dual *dual, const struct memory_budget *budget)
{
    const bool all_at_once = dual->samples->layout == LAYOUT_ROWS && !dual->samples->shared;
    const double affordable = sqrt((double)budget_available(budget) / 16 / sizeof(float));
    return (int)smaller(
        clamp(affordable, LEAST_CAPACITY, all_at_once ? MOST_CAPACITY / 2 : MOST_CAPACITY),
        dual->size);
}

enum error_code solve_by_decomposition(struct verifier *verifier, const struct task *task,
                                       struct effort *effort)
{
    struct arena *arena = task->arena;
    const struct dual *dual = verifier->dual;
    const int capacity = capacity_for(dual, arena->budget), points = dual->points;
    struct decomposition d = {
        .verifier = verifier,
        .dual = dual,
        .task = task,
        .effort = effort,
        .precision = samples_suit_float32(dual->samples) ? FLOAT32 : FLOAT64,
        .beta = ARENA_NEW(arena, double, dual->size),
        .before = ARENA_NEW(arena, double, capacity),
        .active = {0, ARENA_NEW(arena, int, points), ARENA_NEW(arena, int, points),
                   ARENA_NEW(arena, double, points)},
        .change = {0, ARENA_NEW(arena, int, capacity), ARENA_NEW(arena, double, capacity)},
        .basis_arena = arena_child(arena),
        .began = clock_seconds(),
    };
    TRY(selector_create(dual, capacity, arena, &d.selector));
    const enum error_code code = decompose(&d);
    arena_free(&d.basis_arena);
    return code;
}
