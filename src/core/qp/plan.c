#include "core/qp/plan.h"

#include "core/qp/repair.h"
#include "core/qp/symmetry.h"

/* The order found for the whole system spares the test of convexity a search for its own. */
static struct known_order order_of(const struct qp_model *model, int *variables)
{
    struct known_order known = {0, variables};
    for (int k = 0; model->sparse && k < model->kept.n + model->kept.m; k++) {
        const int a = kkt_sparse_order(model->sparse)[k];
        if (a < model->kept.n)
            variables[known.count++] = model->kept.variables[a];
    }
    return known;
}

static enum error_code prepare_and_check(struct qp_plan *plan, const struct task *task,
                                         struct qp_prepared *prepared)
{
    int *variables = ARENA_NEW(task->arena, int, plan->data.n);
    TRY(qp_check_diagonal(&plan->data.P, task->error));
    TRY(qp_prepared_create(&plan->data, (struct qp_hints){0}, task, prepared));
    return qp_check_convexity(&plan->data.P, order_of(prepared->instance.model, variables), task,
                              &plan->convexity);
}

static enum error_code prepare(struct qp_plan *plan, bool repair, const struct task *task)
{
    struct qp_prepared *prepared = ARENA_NEW(task->arena, struct qp_prepared, 1);
    TRY(arena_status(task->arena));
    const enum error_code code = prepare_and_check(plan, task, prepared);
    if (repair &&
        (code == ERR_INVALID || (code == ERR_NONE && plan->convexity == CONVEX_AS_PRINTED))) {
        plan->convexity = CONVEX_NEARLY_SINGULAR;
        TRY(task_poll(task));
        TRY(qp_project(&plan->data.P, task, &plan->repair));
        TRY(qp_prepared_create(&plan->data, (struct qp_hints){0}, task, prepared));
    } else {
        TRY(code);
    }
    plan->prepared = prepared;
    return ERR_NONE;
}

enum error_code qp_prepare(const struct qp_problem *problem, const struct task *task,
                           const struct qp_plan **out)
{
    struct qp_plan *plan = ARENA_ZEROED(task->arena, struct qp_plan, 1);
    TRY(arena_status(task->arena));
    *out = plan;
    TRY(qp_data_create(problem, task, &plan->data));
    TRY(qp_symmetrise(&plan->data.P, problem->triangle, task));
    const enum error_code code = prepare(plan, problem->repair, task);
    return code == ERR_DEADLINE ? ERR_NONE : code;
}

bool qp_plan_is_complete(const struct qp_plan *plan)
{
    return plan->prepared != NULL;
}

struct qp_repair qp_plan_repair(const struct qp_plan *plan)
{
    return plan->repair;
}

enum error_code qp_check_changes(const struct qp_plan *plan, const struct qp_vectors *changes,
                                 struct error *error)
{
    struct qp_data data = plan->data;
    return qp_data_change(&data, changes, "", error);
}
