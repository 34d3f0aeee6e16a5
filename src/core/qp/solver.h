/* The state of one case on its way to a status. */
#pragma once

#include "core/qp/plan.h"

struct solver {
    const struct qp_plan *plan;
    const struct qp_options *options;
    const struct task *task; /* on a scratch arena */
    struct qp_data data;
    struct qp_verifier verifier;
    struct qp_prepared prepared;
    struct qp_search search;
    int budget;
    bool stalled_again;              /* a cone program's second search also ended by itself */
    const double *latest;            /* the best x of the last search_again() */
    const double *least_violating;   /* the x that a certificate or a ray was judged at */
    const struct qp_result *similar; /* may be NULL */
    struct qp_result result;         /* its arrays are scratch too */
};

static inline bool solver_has_certificate(const struct solver *solver)
{
    return solver->result.certificate.z || solver->result.ray;
}

static inline enum solve_status solver_status(const struct solver *solver)
{
    if (solver_has_certificate(solver))
        return solver->result.outcome.status;
    if (qp_search_succeeded(&solver->search))
        return STATUS_OPTIMAL;
    if (task_poll(solver->task) == ERR_DEADLINE)
        return STATUS_TIME_LIMIT;
    return solver->budget <= 0 && !solver->stalled_again ? STATUS_ITERATION_LIMIT
                                                         : STATUS_INACCURATE;
}

static inline bool solver_is_open(const struct solver *solver)
{
    return solver_status(solver) == STATUS_INACCURATE && solver->budget > 0;
}

/* Sets up the first search. */
enum error_code solver_begin(struct solver *solver, const struct qp_prepared *prepared);

/* Runs it, and carries on: with certificates and other searches if it left the status open, and
 * with a second look at an optimum that may be misjudged. */
enum error_code solver_search(struct solver *solver);

/* Confirms, replaces or withdraws the answer, where a block's rows seem to be in unlike units. */
enum error_code solver_cross_check(struct solver *solver);

/* Copies the result out of the scratch arena, laid out as the problem was sent, with warnings. */
enum error_code solver_keep_result(const struct solver *solver, struct arena *arena,
                                   struct qp_result *result);
