/* The first search for an optimum, and what is tried when it finds none. */
#include "core/qp/conflict.h"
#include "core/qp/ray.h"
#include "core/qp/solver.h"
#include "core/qp/units.h"

enum { MOST_FRAMES = 3 };

/* Once a frame has cut the excess to this share, searches outside it have nothing to add. From
 * an excess too small for that, they are the likelier to succeed, and go first. */
static const double DECISIVE = 1e-3;

/* Rows that hold only within the tolerance are moved to where they hold exactly. */
static struct qp_data relaxed_to(const struct qp_data *data, double *activity)
{
    struct qp_data relaxed = *data;
    for (int i = 0; i < data->G.rows; i++)
        activity[i] = larger(activity[i], data->h[i]);
    relaxed.h = activity;
    relaxed.b = activity + data->G.rows;
    return relaxed;
}

/* Larger units would let the verifier take more for rounding. */
static enum error_code cap_units(const struct solver *solver, struct qp_search *search)
{
    double *units = ARENA_NEW(solver->task->arena, double, solver->data.n);
    TRY(arena_status(solver->task->arena));
    for (int j = 0; j < solver->data.n; j++)
        units[j] = smaller(search->recovery.units.x[j], solver->search.recovery.units.x[j]);
    search->recovery.units.x = units;
    return ERR_NONE;
}

/* An answer that passed for zero is refuted by one that pins the objective down elsewhere. */
static bool supersedes(const struct qp_answer *later, const struct qp_answer *former)
{
    if (later->excess <= 1 || later->excess < former->excess)
        return true;
    const double margin = 1e-3 * fabs(later->objective);
    return former->excess <= 1 && later->excess < INFINITY && later->residuals.gap < margin &&
           margin < fabs(later->objective - former->objective);
}

/* A search along another path. Its answer is still judged by the data as it was sent. */
static enum error_code search_again(struct solver *solver, const struct qp_data *data,
                                    struct qp_hints hints)
{
    struct qp_prepared prepared;
    struct qp_search search;
    hints.twins = &solver->search.prepared->twins;
    TRY(qp_prepared_create(data, hints, solver->task, &prepared));
    TRY(qp_search_create(&prepared, &solver->verifier, true, solver->task, &search));
    if (hints.like || data->block_count)
        TRY(cap_units(solver, &search));
    if (hints.frame)
        search.recovery.units.y = solver->search.recovery.units.y;
    TRY(qp_search_run_to_the_end(&search, &solver->budget));
    solver->stalled_again |= data->block_count && solver->budget > 0;
    solver->latest = search.best.x;
    if (!supersedes(&search.best, &solver->search.best))
        return ERR_NONE;
    solver->search.best = search.best;
    if (hints.frame)
        solver->search.stop = search.stop;
    return ERR_NONE;
}

/* Sets the result if it finds a certificate. */
static enum error_code diagnose(struct solver *solver, struct qp_feasibility *feasibility)
{
    const struct qp_effort effort = {solver->task, &solver->budget};
    struct qp_result *result = &solver->result;
    double *units = NULL;
    TRY(qp_find_units(&solver->data, solver->task->arena, &units));
    TRY(qp_decide_feasibility(&solver->data, solver->options, units, effort, feasibility));
    solver->least_violating = feasibility->x;
    if (feasibility->verdict == QP_INFEASIBLE) {
        result->outcome.status = STATUS_INFEASIBLE;
        result->certificate = feasibility->certificate;
        return qp_find_conflict(&solver->data, solver->options, units, solver->task, result);
    }
    if (feasibility->verdict == QP_FEASIBLE)
        TRY(qp_find_ray(&solver->verifier, units, effort, &result->ray));
    if (result->ray)
        result->outcome.status = STATUS_UNBOUNDED;
    return ERR_NONE;
}

/* Each frame is read off the point that the last one led to, until it settles. */
static enum error_code search_in_frames(struct solver *solver, int rounds)
{
    const struct qp_frame *frame = NULL;
    const double *x = solver->search.best.x;
    if (solver->data.block_count == 0)
        return ERR_NONE;
    do {
        TRY(qp_find_frame(&solver->data, x, frame, solver->task->arena, &frame));
        if (frame)
            TRY(search_again(solver, &solver->data, (struct qp_hints){.frame = frame}));
        x = solver->latest;
    } while (frame && --rounds > 0 && solver_is_open(solver));
    return ERR_NONE;
}

/* A problem that is feasible and has no ray has an optimum, perhaps far beyond the size that its
 * data suggests, as when an unstable plant runs away. Points found so far then set the scale. */
static enum error_code settle(struct solver *solver)
{
    struct qp_search *search = &solver->search;
    struct qp_feasibility feasibility = {.verdict = QP_UNDECIDED};
    if (search->stop != IPM_AT_ROUNDING || search->prepared->presolve.clashed)
        TRY(diagnose(solver, &feasibility));
    if (solver_is_open(solver) && search->stop == IPM_DIVERGING)
        TRY(qp_search_run_to_the_end(search, &solver->budget));
    const bool feasible = feasibility.verdict == QP_FEASIBLE;
    const bool converged = search->stop == IPM_AT_ROUNDING;
    const double unframed = search->best.excess;
    const bool frames_first = !converged || DECISIVE * unframed > 1;
    if (solver_is_open(solver) && frames_first)
        TRY(search_in_frames(solver, MOST_FRAMES));
    if (search->best.excess < DECISIVE * unframed && search->stop == IPM_AT_ROUNDING)
        return ERR_NONE;
    const double *surprise = solver_is_open(solver) ? qp_search_surprise(search) : NULL;
    if (surprise)
        TRY(search_again(solver, &solver->data, (struct qp_hints){.like = surprise}));
    if (solver_is_open(solver) && converged)
        TRY(search_again(solver, &solver->data, (struct qp_hints){.small_multipliers = true}));
    if (solver_is_open(solver))
        TRY(search_again(solver, &solver->data,
                         (struct qp_hints){.x = feasible || converged ? search->best.x : NULL}));
    if (solver_is_open(solver) && !frames_first)
        TRY(search_in_frames(solver, MOST_FRAMES));
    if (solver_is_open(solver) && feasible) {
        const struct qp_data relaxed = relaxed_to(&solver->data, feasibility.activity);
        TRY(search_again(solver, &relaxed, (struct qp_hints){.x = feasibility.x}));
    }
    return ERR_NONE;
}

/* An objective passes for zero beside its typical size, which rows in unlike units can inflate. */
static bool may_be_misjudged(const struct solver *solver)
{
    return solver->data.block_count && solver_status(solver) == STATUS_OPTIMAL &&
           solver->search.best.near_zero && solver->budget > 0;
}

enum error_code solver_begin(struct solver *solver, const struct qp_prepared *prepared)
{
    TRY(qp_search_create(prepared, &solver->verifier, false, solver->task, &solver->search));
    solver->search.singular = solver->plan->convexity != CONVEX;
    if (solver->similar && !solver->data.block_count &&
        solver->similar->outcome.status == STATUS_OPTIMAL)
        qp_search_expect(&solver->search, solver->similar);
    return ERR_NONE;
}

enum error_code solver_search(struct solver *solver)
{
    TRY(qp_search_run(&solver->search, &solver->budget));
    if (solver_is_open(solver))
        TRY(settle(solver));
    return may_be_misjudged(solver) ? search_in_frames(solver, 1) : ERR_NONE;
}
