#include "core/svm/machine.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/svm/solver.h"
#include "core/svm/system.h"

#include <float.h>
#include <limits.h>
#include <math.h>

typedef enum error_code solver_function(struct verifier *, const struct task *, struct effort *);

static enum error_code run_solver(solver_function *solve, struct verifier *verifier,
                                  const struct task *task, struct effort *effort)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = solve(verifier, &in_scratch, effort);
    arena_free(&scratch);
    return code;
}

static enum solve_status status_after(const struct verifier *verifier, const struct task *task,
                                      const struct effort *effort)
{
    if (verifier_passed(verifier))
        return STATUS_OPTIMAL;
    if (effort->out_of_time || task_poll(task) == ERR_DEADLINE)
        return STATUS_TIME_LIMIT;
    return effort->iterations >= effort->max_iterations ? STATUS_ITERATION_LIMIT
                                                        : STATUS_INACCURATE;
}

/* With few features for the rows, the interior point needs less work than first-order methods take
 * to reach the tolerance. */
static bool suits_interior_point(const struct dual *dual, double work)
{
    const double typical_passes = 1000;
    const struct matrix *X = &dual->samples->X;
    const double pass = dual->size * ((double)matrix_stored(X) / X->rows + 5);
    return system_size_of(dual).low_rank && work < typical_passes * pass;
}

/* Left to choose, it gives each solver a turn. A first-order one hands over once it has spent what
 * the interior point is likely to need, which at most doubles the time of the better choice. */
static enum error_code solve(enum svm_solver asked, struct verifier *verifier,
                             const struct task *task, struct effort *effort, enum svm_solver *ran)
{
    const struct dual *dual = verifier->dual;
    const double work = interior_point_work(dual, task->arena->budget);
    const bool by_weights = dual->samples->kernel.kind == SVM_LINEAR && dual->samples->X.start;
    solver_function *const solvers[] = {[SVM_INTERIOR_POINT] = solve_by_interior_point,
                                        [SVM_DECOMPOSITION] = by_weights ? solve_by_coordinates
                                                                         : solve_by_decomposition};
    const int turns = asked == SVM_AUTO && work < INFINITY ? 2 : 1;
    *ran = asked != SVM_AUTO                  ? asked
           : suits_interior_point(dual, work) ? SVM_INTERIOR_POINT
                                              : SVM_DECOMPOSITION;
    effort->patience = asked == SVM_AUTO ? work : INFINITY;
    for (int turn = 0; turn < turns && status_after(verifier, task, effort) == STATUS_INACCURATE;
         turn++) {
        if (turn > 0)
            *ran = *ran == SVM_DECOMPOSITION ? SVM_INTERIOR_POINT : SVM_DECOMPOSITION;
        TRY(run_solver(solvers[*ran], verifier, task, effort));
    }
    return ERR_NONE;
}

/* Classification by nu finds the margin too, and is scaled so that it is one, as in LIBSVM. */
static enum error_code read_off(const struct svm_problem *problem, const struct verifier *verifier,
                                struct arena *arena, struct machine *machine)
{
    const struct dual *dual = verifier->dual;
    const struct checked *best = &verifier->best;
    const double *levels = best->verdict.levels;
    const double level = dual->groups > 1 ? (levels[0] + levels[1]) / 2 : levels[0];
    const double margin =
        dual->groups > 1 && problem->type == SVM_CLASSIFICATION ? levels[1] - level : 1;
    machine->has_margin = margin > sqrt(DBL_MIN); /* a smaller one would overflow the model */
    const double scale = machine->has_margin ? 1 / margin : 1;
    struct expansion *expansion = &machine->expansion;
    int count = 0, positive = 0;
    for (int p = 0; p < dual->points; p++)
        count += dual_coefficient(dual, best->beta, p) != 0;
    *expansion =
        (struct expansion){0, ARENA_NEW(arena, int, count), ARENA_NEW(arena, double, count)};
    TRY(arena_status(arena));
    for (int p = 0; p < dual->points; p++) {
        positive += best->f[p] + level > 0;
        if (dual_coefficient(dual, best->beta, p) == 0)
            continue;
        expansion->rows[expansion->count] = dual->rows[p];
        expansion->coefficients[expansion->count++] = scale * dual_coefficient(dual, best->beta, p);
    }
    machine->intercept = scale * level;
    machine->constant_sign = (positive == dual->points) - (positive == 0);
    machine->verdict = best->verdict;
    machine->verdict.objective *= scale * scale;
    return ERR_NONE;
}

enum error_code machine_fit(const struct svm_problem *problem, const struct svm_options *options,
                            struct verifier *verifier, const struct task *task,
                            struct machine *machine)
{
    struct effort effort = {.max_iterations =
                                options->max_iterations > 0 ? options->max_iterations : INT_MAX};
    TRY(solve(options->solver, verifier, task, &effort, &machine->solver));
    machine->status = status_after(verifier, task, &effort);
    machine->iterations = effort.iterations;
    return read_off(problem, verifier, task->arena, machine);
}

enum error_code machine_decide(const struct machine *machine, const struct verifier *verifier,
                               int count, const int *rows, const struct task *task, double *values)
{
    vector_fill(count, machine->intercept, values);
    return expansion_add_at(verifier->dual->samples, verifier->precision, machine->expansion, count,
                            rows, task, values);
}
