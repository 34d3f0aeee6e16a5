#include "core/qp/judge.h"

#include "core/linalg/vector.h"

/* Far out, rounding can hide a clash or a descent, so such a point waits until those were looked
 * for. */
bool qp_consider(struct qp_search *search, struct ipm_point point, bool preferred)
{
    qp_recover(&search->recovery, point, &search->candidate);
    qp_verify_optimum(search->verifier, search->recovery.units, &search->candidate);
    if (!search->far_allowed &&
        vector_largest(qp_posed(search->prepared)->presolve.kept.n, point.x) > IPM_RUNAWAY)
        search->candidate.excess = INFINITY;
    const bool passes = search->candidate.excess <= 1;
    if ((passes && preferred) || search->candidate.excess < search->best.excess ||
        search->best.excess == INFINITY) {
        const struct qp_answer former = search->best;
        search->best = search->candidate;
        search->candidate = former;
    }
    return passes;
}

bool qp_may_pass(const struct qp_search *search, const struct ipm_measures *now)
{
    const struct qp_options *options = &search->verifier->options;
    const struct qp_instance *instance = &qp_posed(search->prepared)->instance;
    const double objective = now->objective * instance->objective_unit + instance->constant;
    const double allowed = options->absolute_tolerance > 0 ? options->absolute_tolerance
                                                           : options->tolerance * fabs(objective);
    return (now->gap * instance->objective_unit <= 2 * allowed && now->merit < 0.1) ||
           now->merit < 1e-13;
}

void qp_report(void *context, struct ipm_point point, int iteration)
{
    struct qp_search *search = context;
    struct qp_answer *answer = &search->candidate;
    iteration += search->spent_elsewhere;
    if (!search->task->report || iteration < search->next_report)
        return;
    search->next_report = iteration + 1;
    qp_recover(&search->recovery, point, answer);
    qp_verify_optimum(search->verifier, search->recovery.units, answer);
    task_report(search->task,
                (struct progress){iteration, answer->objective, answer->residuals.gap});
}
