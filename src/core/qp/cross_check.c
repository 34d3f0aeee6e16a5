/* The solver and the verifier size a semidefinite block as a whole, so a row in large units can
 * hide the others. Where congruence.h suspects that, the levelled rows are a second view of the
 * same problem. Either view may be the misleading one. So an answer that holds in both stands, and
 * two that contradict each other, each holding only in its own, leave the status open. */
#include "core/linalg/vector.h"
#include "core/qp/congruence.h"
#include "core/qp/solver.h"
#include "core/qp/units.h"

/* One view's answer, as another sees it. */
struct claim {
    enum solve_status status;
    struct qp_answer answer; /* the optimum, the certificate, or the point that a ray starts from */
    bool holds;
};

static bool is_decided(enum solve_status status)
{
    return status == STATUS_OPTIMAL || status == STATUS_INFEASIBLE || status == STATUS_UNBOUNDED;
}

/* A row that is multiplied by its level has its multiplier divided by it. */
static void carry_over(const struct solver *from, const double *levels, bool into_levelled,
                       struct claim *claim)
{
    const struct qp_data *data = &from->data;
    const bool optimal = claim->status == STATUS_OPTIMAL;
    double *z = claim->answer.multipliers.z, *of_blocks = z + qp_linear_rows(data);
    vector_copy(data->n, optimal ? from->search.best.x : from->least_violating, claim->answer.x);
    if (claim->status == STATUS_UNBOUNDED)
        return;
    vector_copy(data->rows + 2 * data->n,
                optimal ? from->search.best.multipliers.z : from->result.certificate.z, z);
    for (int r = 0; r < data->B.rows; r++)
        of_blocks[r] *= into_levelled ? 1 / levels[r] : levels[r];
}

static enum error_code examine(const struct solver *from, struct solver *view, const double *levels,
                               bool into_levelled, struct claim *claim)
{
    struct qp_verifier *verifier = &view->verifier;
    struct qp_answer *answer = &claim->answer;
    *claim = (struct claim){.status = solver_status(from)};
    if (!is_decided(claim->status))
        return ERR_NONE;
    TRY(qp_answer_create(&view->data, view->task->arena, answer));
    carry_over(from, levels, into_levelled, claim);
    if (claim->status == STATUS_OPTIMAL) {
        claim->holds = qp_verify_optimum(verifier, view->search.recovery.units, answer);
        return ERR_NONE;
    }
    double *units = NULL;
    TRY(qp_find_units(&view->data, view->task->arena, &units));
    const bool feasible = qp_verify_feasible(verifier, units, answer->x, answer->activity);
    claim->holds = claim->status == STATUS_UNBOUNDED
                       ? feasible && qp_verify_ray(verifier, units, from->result.ray)
                       : qp_verify_infeasible(verifier, units + view->data.n, answer->multipliers);
    return ERR_NONE;
}

/* No row was hidden if the optimum passes to the root of the tolerance, in the view's units or
 * without any, where each row is measured by its own terms alone. */
static enum error_code examine_leniently(const struct solver *view, struct claim *claim)
{
    struct arena *arena = view->task->arena;
    const double *none = ARENA_ZEROED(arena, double, (size_t)view->data.n + view->data.rows);
    TRY(arena_status(arena));
    struct qp_verifier lenient = view->verifier;
    lenient.options.tolerance = sqrt(lenient.options.tolerance);
    claim->holds = qp_verify_optimum(&lenient, view->search.recovery.units, &claim->answer) ||
                   qp_verify_optimum(&lenient, (struct qp_units){none, none}, &claim->answer);
    return ERR_NONE;
}

static void adopt(struct solver *solver, const struct solver *levelled, const struct claim *claim)
{
    solver->result = levelled->result;
    if (claim->status == STATUS_OPTIMAL)
        solver->search.best = claim->answer;
    if (claim->status == STATUS_INFEASIBLE)
        solver->result.certificate = claim->answer.multipliers;
}

static void withdraw(struct solver *solver)
{
    solver->result = (struct qp_result){0};
    solver->search.best.excess = INFINITY;
    solver->stalled_again = true;
}

static bool contradict(const struct solver *a, const struct solver *b)
{
    const enum solve_status status = solver_status(a), other = solver_status(b);
    const struct qp_answer *x = &a->search.best, *y = &b->search.best;
    if (status != STATUS_OPTIMAL || other != STATUS_OPTIMAL)
        return status != other && is_decided(status) && is_decided(other);
    return fabs(x->objective - y->objective) > 1e2 * (x->residuals.gap + y->residuals.gap) +
                                                   sqrt(a->options->tolerance) * fabs(x->objective);
}

enum error_code solver_cross_check(struct solver *solver)
{
    const enum solve_status status = solver_status(solver);
    const bool judged_absolutely =
        status == STATUS_OPTIMAL && solver->options->absolute_tolerance > 0;
    if (judged_absolutely || !(is_decided(status) || solver_is_open(solver)))
        return ERR_NONE;
    const struct qp_frame *frame = NULL;
    TRY(qp_find_congruence(&solver->data, solver->task, &frame));
    if (!frame)
        return ERR_NONE;
    struct solver levelled = {solver->plan, solver->options, solver->task, solver->data,
                              .budget = solver->budget};
    TRY(qp_enter_frame(frame, solver->task->arena, &levelled.data));
    const struct qp_hints hints = {.twins = &solver->search.prepared->twins};
    TRY(qp_verifier_create(&levelled.data, solver->options, solver->task, &levelled.verifier));
    TRY(qp_prepared_create(&levelled.data, hints, solver->task, &levelled.prepared));
    TRY(solver_begin(&levelled, &levelled.prepared));
    struct claim claim;
    TRY(examine(solver, &levelled, frame->factors, true, &claim));
    if (!claim.holds && claim.status == STATUS_OPTIMAL)
        TRY(examine_leniently(&levelled, &claim));
    if (claim.holds)
        return ERR_NONE;
    const enum error_code code = solver_search(&levelled);
    solver->budget = levelled.budget;
    solver->stalled_again = true;
    TRY(code);
    TRY(examine(&levelled, solver, frame->factors, false, &claim));
    if (claim.holds)
        adopt(solver, &levelled, &claim);
    else if (contradict(solver, &levelled))
        withdraw(solver);
    return ERR_NONE;
}
