#include "core/qp/plan.h"

#include "core/qp/repair.h"
#include "core/qp/symmetry.h"

static enum error_code make_convex(struct qp_plan *plan, bool repair, const struct task *task)
{
    const enum error_code code = qp_check_convexity(&plan->data.P, task, &plan->convexity);
    if (!repair || (code != ERR_INVALID && (code != ERR_NONE || plan->convexity == CONVEX)))
        return code;
    plan->convexity = CONVEX;
    return qp_project(&plan->data.P, task, &plan->repair);
}

static enum error_code prepare(struct qp_plan *plan, bool repair, const struct task *task)
{
    struct qp_prepared *prepared = ARENA_NEW(task->arena, struct qp_prepared, 1);
    TRY(arena_status(task->arena));
    TRY(make_convex(plan, repair, task));
    TRY(qp_prepared_create(&plan->data, (struct qp_hints){0}, task, prepared));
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
