/* One case from its vectors to its status: look for an optimum, and when none is in sight, for the
 * proof that there is none. */
#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"
#include "core/qp/conflict.h"
#include "core/qp/plan.h"
#include "core/qp/ray.h"
#include "core/qp/units.h"

enum { MOST_FRAMES = 3 };

/* Once a frame has cut the excess to this share, searches outside it have nothing to add. From
 * an excess too small for that, they are the likelier to succeed, and go first. */
static const double DECISIVE = 1e-3;

struct solver {
    const struct qp_plan *plan;
    const struct qp_options *options;
    const struct task *task; /* on a scratch arena */
    struct qp_data data;
    struct qp_verifier verifier;
    struct qp_prepared prepared;
    struct qp_search search;
    int budget;
    const double *latest;            /* the best x of the last search_again() */
    const struct qp_result *similar; /* may be NULL */
    struct qp_result result;         /* its arrays are scratch too */
};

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

static bool has_certificate(const struct solver *solver)
{
    return solver->result.certificate.z || solver->result.ray;
}

static enum solve_status status_so_far(const struct solver *solver)
{
    if (has_certificate(solver))
        return solver->result.outcome.status;
    if (qp_search_succeeded(&solver->search))
        return STATUS_OPTIMAL;
    if (task_poll(solver->task) == ERR_DEADLINE)
        return STATUS_TIME_LIMIT;
    return solver->budget <= 0 ? STATUS_ITERATION_LIMIT : STATUS_INACCURATE;
}

static bool is_open(const struct solver *solver)
{
    return status_so_far(solver) == STATUS_INACCURATE;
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
    } while (frame && --rounds > 0 && is_open(solver));
    return ERR_NONE;
}

/* A problem that is feasible and has no ray has an optimum, perhaps far beyond the size that its
 * data suggests, as when an unstable plant runs away. Points found so far then set the scale. */
static enum error_code persist(struct solver *solver)
{
    struct qp_search *search = &solver->search;
    struct qp_feasibility feasibility = {.verdict = QP_UNDECIDED};
    if (search->stop != IPM_AT_ROUNDING || search->prepared->presolve.clashed)
        TRY(diagnose(solver, &feasibility));
    if (is_open(solver) && search->stop == IPM_DIVERGING)
        TRY(qp_search_run_to_the_end(search, &solver->budget));
    const bool feasible = feasibility.verdict == QP_FEASIBLE;
    const bool converged = search->stop == IPM_AT_ROUNDING;
    const double unframed = search->best.excess;
    const bool frames_first = !converged || DECISIVE * unframed > 1;
    if (is_open(solver) && frames_first)
        TRY(search_in_frames(solver, MOST_FRAMES));
    if (search->best.excess < DECISIVE * unframed && search->stop == IPM_AT_ROUNDING)
        return ERR_NONE;
    const double *surprise = is_open(solver) ? qp_search_surprise(search) : NULL;
    if (surprise)
        TRY(search_again(solver, &solver->data, (struct qp_hints){.like = surprise}));
    if (is_open(solver) && converged)
        TRY(search_again(solver, &solver->data, (struct qp_hints){.small_multipliers = true}));
    if (is_open(solver))
        TRY(search_again(solver, &solver->data,
                         (struct qp_hints){.x = feasible || converged ? search->best.x : NULL}));
    if (is_open(solver) && !frames_first)
        TRY(search_in_frames(solver, MOST_FRAMES));
    if (is_open(solver) && feasible) {
        const struct qp_data relaxed = relaxed_to(&solver->data, feasibility.activity);
        TRY(search_again(solver, &relaxed, (struct qp_hints){.x = feasibility.x}));
    }
    return ERR_NONE;
}

/* An objective passes for zero beside its typical size, which rows in unlike units can inflate. */
static bool may_be_misjudged(const struct solver *solver)
{
    return solver->data.block_count && status_so_far(solver) == STATUS_OPTIMAL &&
           solver->search.best.near_zero && solver->budget > 0;
}

static enum error_code solve_prepared(struct solver *solver, const struct qp_prepared *prepared)
{
    TRY(qp_search_create(prepared, &solver->verifier, false, solver->task, &solver->search));
    solver->search.singular = solver->plan->convexity != CONVEX;
    if (solver->similar && !solver->data.block_count &&
        solver->similar->outcome.status == STATUS_OPTIMAL)
        qp_search_expect(&solver->search, solver->similar);
    TRY(qp_search_run(&solver->search, &solver->budget));
    enum error_code code = is_open(solver) ? persist(solver) : ERR_NONE;
    if (code == ERR_NONE && may_be_misjudged(solver))
        code = search_in_frames(solver, 1);
    TRY(code == ERR_DEADLINE ? ERR_NONE : code);
    if (!has_certificate(solver))
        take_answer(solver, status_so_far(solver), &solver->search.best);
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

static void *keep(struct arena *arena, const void *scratch, size_t count, size_t size)
{
    return scratch ? arena_copy(arena, scratch, count, size) : NULL;
}

static double *keep_rows(const struct qp_data *data, struct arena *arena, const double *scratch,
                         double share)
{
    double *kept = scratch ? ARENA_NEW(arena, double, data->sent_rows) : NULL;
    if (kept)
        qp_join_rows(data, scratch, share, kept);
    return kept;
}

static struct qp_multipliers keep_multipliers(const struct qp_data *data, struct arena *arena,
                                              struct qp_multipliers scratch)
{
    return (struct qp_multipliers){keep(arena, scratch.y, data->A.rows, sizeof(double)),
                                   keep_rows(data, arena, scratch.z, 0.5),
                                   keep(arena, scratch.z_lb, data->n, sizeof(double)),
                                   keep(arena, scratch.z_ub, data->n, sizeof(double))};
}

static enum error_code keep_result(const struct solver *solver, struct arena *arena,
                                   struct qp_result *result)
{
    const struct qp_data *data = &solver->data;
    *result = solver->result;
    result->outcome.iterations = solver->options->max_iterations - solver->budget;
    result->variables = data->n;
    result->inequalities = data->sent_rows;
    result->equalities = data->A.rows;
    result->x = keep(arena, result->x, data->n, sizeof(double));
    result->s = keep_rows(data, arena, result->s, 1);
    result->ray = keep(arena, result->ray, data->n, sizeof(double));
    result->conflict =
        keep(arena, result->conflict, result->conflict_size, sizeof *result->conflict);
    result->multipliers = keep_multipliers(data, arena, result->multipliers);
    result->certificate = keep_multipliers(data, arena, result->certificate);
    return arena_status(arena);
}

static void add_warnings(const struct solver *solver, struct arena *arena, struct outcome *outcome)
{
    const struct qp_plan *plan = solver->plan;
    if (outcome->status == STATUS_INACCURATE && solver->search.stop == IPM_AT_ROUNDING)
        warnings_add(
            &outcome->warnings, arena,
            "The residuals are as small as rounding allows for numbers of this size, but "
            "not within the tolerance. Loosen it, or use units that make the numbers smaller.");
    if (plan->repair.distance > 0)
        warnings_add(&outcome->warnings, arena,
                     "P had an eigenvalue of %.3g. The answer is for the nearest convex P, which "
                     "differs by %.3g of its norm.",
                     plan->repair.least_eigenvalue, plan->repair.relative_distance);
    if (plan->convexity == CONVEX_AS_PRINTED && outcome->status == STATUS_INACCURATE)
        warnings_add(
            &outcome->warnings, arena,
            "P has slightly negative eigenvalues, as rounding its entries causes, so there "
            "may be no minimum. Send P in full, bound the variables, or set \"repair\": true.");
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
        code = keep_result(&solver, task->arena, result);
    arena_free(&scratch);
    TRY(code);
    add_warnings(&solver, task->arena, &result->outcome);
    return arena_status(task->arena);
}

enum error_code qp_solve(const struct qp_plan *plan, const struct qp_vectors *changes,
                         const struct qp_options *options, const struct task *task,
                         struct qp_result *result)
{
    return qp_solve_near(plan, changes, NULL, options, task, result);
}
