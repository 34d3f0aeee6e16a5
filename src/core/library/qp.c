#include "core/qp/qp.h"
#include "core/library/arrays.h"
#include "core/library/call.h"

#include <limits.h>
#include <math.h>

_Static_assert((int)CONVEXD_UB == QP_UPPER_BOUND, "the public enumeration follows the core's");

struct convexd_plan {
    struct qp_dims dims;
    struct qp_problem problem;
    int variables;
    const struct qp_plan *analysed;
};

static enum error_code take_vectors(const struct convexd_plan *plan,
                                    const struct convexd_vectors *v, struct error *error,
                                    struct qp_vectors *out)
{
    TRY(take_vector(plan->variables, v->q, 0, "/q", error, &out->q));
    TRY(take_vector(plan->problem.G.rows, v->h, INFINITY, "/h", error, &out->h));
    TRY(take_vector(plan->problem.A.rows, v->b, 0, "/b", error, &out->b));
    TRY(take_vector(plan->variables, v->lb, -INFINITY, "/lb", error, &out->lb));
    return take_vector(plan->variables, v->ub, INFINITY, "/ub", error, &out->ub);
}

static enum error_code take_dims(const struct convexd_problem *p, struct error *error,
                                 struct qp_dims *dims)
{
    TRY(check_indices(p->second_order_count, p->second_order, INT_MAX, "/second_order", error));
    TRY(check_indices(p->semidefinite_count, p->semidefinite, INT_MAX, "/semidefinite", error));
    double linear = p->G.rows;
    for (int b = 0; b < p->second_order_count; b++)
        linear -= p->second_order[b];
    for (int b = 0; b < p->semidefinite_count; b++)
        linear -= (double)p->semidefinite[b] * p->semidefinite[b];
    *dims = (struct qp_dims){(int)fmax(linear, 0), p->second_order_count, p->semidefinite_count,
                             p->second_order, p->semidefinite};
    return ERR_NONE;
}

static enum error_code analyse(const struct convexd_problem *given, const struct task *task,
                               struct convexd_plan *plan)
{
    struct qp_problem *problem = &plan->problem;
    plan->variables = given->variables;
    problem->dims = &plan->dims;
    TRY(check_count(given->variables, "/variables", task->error));
    TRY(take_matrix(&given->P, "/P", task->error, &problem->P));
    TRY(take_matrix(&given->G, "/G", task->error, &problem->G));
    TRY(take_matrix(&given->A, "/A", task->error, &problem->A));
    TRY(take_vectors(plan, &given->vectors, task->error, &problem->vectors));
    TRY(take_dims(given, task->error, &plan->dims));
    return qp_prepare(problem, task, &plan->analysed);
}

static enum error_code prepare(const void *problem, const struct convexd_settings *settings,
                               const struct task *task, void *object)
{
    struct convexd_plan *plan = object;
    (void)settings;
    TRY(analyse(problem, task, plan));
    return qp_plan_is_complete(plan->analysed) ? ERR_NONE : ERR_DEADLINE;
}

static struct convexd_multipliers give_multipliers(struct qp_multipliers m)
{
    return (struct convexd_multipliers){m.y, m.z, m.z_lb, m.z_ub};
}

static enum error_code give_solution(const struct qp_result *result, struct arena *arena,
                                     struct convexd_solution *solution)
{
    struct convexd_constraint *conflict =
        ARENA_NEW(arena, struct convexd_constraint, result->conflict_size);
    TRY(arena_status(arena));
    for (int k = 0; k < result->conflict_size; k++)
        conflict[k] = (struct convexd_constraint){
            (enum convexd_constraint_kind)result->conflict[k].kind, result->conflict[k].index};
    *solution = (struct convexd_solution){.x = result->x,
                                          .s = result->s,
                                          .multipliers = give_multipliers(result->multipliers),
                                          .objective = result->objective,
                                          .dual_objective = result->dual_objective,
                                          .primal_residual = result->residuals.primal,
                                          .dual_residual = result->residuals.dual,
                                          .gap = result->residuals.gap,
                                          .certificate = give_multipliers(result->certificate),
                                          .conflict_size = result->conflict_size,
                                          .conflict = conflict,
                                          .ray = result->ray};
    return call_outcome(&result->outcome, arena, &solution->outcome);
}

struct variant {
    const struct convexd_plan *plan;
    const struct convexd_vectors *changes;
};

static enum error_code solve_variant(const void *input, const struct convexd_settings *settings,
                                     const struct task *task, void *solution)
{
    const struct variant *variant = input;
    const struct qp_options options = {
        or_default(settings->tolerance, QP_DEFAULT_TOLERANCE), settings->absolute_tolerance,
        (int)or_default(settings->max_iterations, QP_DEFAULT_MAX_ITERATIONS)};
    struct qp_vectors changes;
    struct qp_result result;
    if (variant->changes)
        TRY(take_vectors(variant->plan, variant->changes, task->error, &changes));
    TRY(qp_solve(variant->plan->analysed, variant->changes ? &changes : NULL, &options, task,
                 &result));
    return give_solution(&result, task->arena, solution);
}

static enum error_code solve(const void *problem, const struct convexd_settings *settings,
                             const struct task *task, void *solution)
{
    struct convexd_plan plan = {0};
    TRY(analyse(problem, task, &plan));
    return solve_variant(&(struct variant){&plan, NULL}, settings, task, solution);
}

const struct convexd_solution *convexd_solve(const struct convexd_problem *problem,
                                             const struct convexd_settings *settings,
                                             struct convexd_error *error)
{
    return call_run(solve, problem, sizeof(struct convexd_solution), settings, error);
}

const struct convexd_plan *convexd_prepare(const struct convexd_problem *problem,
                                           const struct convexd_settings *settings,
                                           struct convexd_error *error)
{
    return call_run(prepare, problem, sizeof(struct convexd_plan), settings, error);
}

const struct convexd_solution *convexd_solve_plan(const struct convexd_plan *plan,
                                                  const struct convexd_vectors *changes,
                                                  const struct convexd_settings *settings,
                                                  struct convexd_error *error)
{
    return call_run(solve_variant, plan ? &(struct variant){plan, changes} : NULL,
                    sizeof(struct convexd_solution), settings, error);
}
