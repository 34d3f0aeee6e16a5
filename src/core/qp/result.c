#include "core/qp/blocks.h"
#include "core/qp/solver.h"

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

enum error_code solver_keep_result(const struct solver *solver, struct arena *arena,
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
    add_warnings(solver, arena, &result->outcome);
    return arena_status(arena);
}
