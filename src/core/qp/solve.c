/* One case from its vectors to its status: look for an optimum, and when none is in sight, for the
 * proof that there is none. */
#include "core/qp/blocks.h"
#include "core/qp/solver.h"

static void take_answer(struct solver *solver, enum solve_status status,
                        const struct qp_answer *answer)
{
    struct qp_result *result = &solver->result;
    result->outcome.status = status;
    result->x = answer->x;
    result->s = answer->activity;
    result->multipliers = answer->multipliers;
    result->objective = answer->objective;
    result->dual_objective = answer->dual_objective;
    result->residuals = answer->residuals;
    for (int r = 0; r < solver->data.rows; r++)
        result->s[r] = qp_row_upper(&solver->data, r) - result->s[r];
}

/* What is returned when time runs out before the first iterate: the point nearest zero. */
static enum error_code take_origin(struct solver *solver)
{
    const struct qp_data *data = &solver->data;
    struct qp_answer answer;
    double *none = ARENA_ZEROED(solver->task->arena, double, (size_t)data->n + data->rows);
    TRY(qp_answer_create(data, solver->task->arena, &answer));
    for (int j = 0; j < data->n; j++)
        answer.x[j] = clamp(0, data->lb[j], data->ub[j]);
    qp_verify_optimum(&solver->verifier, (struct qp_units){none, none}, &answer);
    take_answer(solver, STATUS_TIME_LIMIT, &answer);
    return ERR_NONE;
}

static enum error_code solve_prepared(struct solver *solver, const struct qp_prepared *prepared)
{
    TRY(solver_begin(solver, prepared));
    enum error_code code = solver_search(solver);
    if (code == ERR_NONE && solver->data.shape.semidefinite_count > 0)
        code = solver_cross_check(solver);
    TRY(code == ERR_DEADLINE ? ERR_NONE : code);
    if (!solver_has_certificate(solver))
        take_answer(solver, solver_status(solver), &solver->search.best);
    return ERR_NONE;
}

static enum error_code solve_case(struct solver *solver, bool changed)
{
    const struct qp_prepared *planned = solver->plan->prepared;
    if (changed)
        TRY(qp_take_block_limits(&solver->data, solver->task));
    TRY(qp_verifier_create(&solver->data, solver->options, solver->task, &solver->verifier));
    if (!planned)
        return take_origin(solver);
    if (!changed)
        return solve_prepared(solver, planned);
    const struct qp_hints hints = {&planned->twins, .model = planned->instance.model};
    const enum error_code code =
        qp_prepared_create(&solver->data, hints, solver->task, &solver->prepared);
    if (code == ERR_DEADLINE)
        return take_origin(solver);
    TRY(code);
    return solve_prepared(solver, &solver->prepared);
}

enum error_code qp_solve_near(const struct qp_plan *plan, const struct qp_vectors *changes,
                              const struct qp_result *similar, const struct qp_options *options,
                              const struct task *task, struct qp_result *result)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    struct solver solver = {plan,
                            options,
                            &in_scratch,
                            plan->data,
                            .budget = options->max_iterations,
                            .similar = similar};
    if (changes)
        TRY(qp_data_change(&solver.data, changes, "", task->error));
    enum error_code code = solve_case(&solver, changes != NULL);
    if (code == ERR_NONE)
        code = solver_keep_result(&solver, task->arena, result);
    arena_free(&scratch);
    return code;
}

enum error_code qp_solve(const struct qp_plan *plan, const struct qp_vectors *changes,
                         const struct qp_options *options, const struct task *task,
                         struct qp_result *result)
{
    return qp_solve_near(plan, changes, NULL, options, task, result);
}
