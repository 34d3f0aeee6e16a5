#include "server/endpoints/qp_request.h"

#include "server/endpoints/solving.h"

static const struct field options_fields[] = {
    FIELD_NUMBER("tolerance", struct qp_request_options, solver.tolerance,
                 .initial = QP_DEFAULT_TOLERANCE, .range = ABOVE_UP_TO(0, 1),
                 .doc = "Of the relative test for optimal, which does not depend on units."),
    FIELD_NUMBER("absolute_tolerance", struct qp_request_options, solver.absolute_tolerance,
                 .range = AT_LEAST(0),
                 .doc = "If positive, the test is instead that the residuals are at most this."),
    FIELD_INTEGER("max_iterations", struct qp_request_options, solver.max_iterations,
                  .initial = QP_DEFAULT_MAX_ITERATIONS, .range = AT_LEAST(1)),
    FIELD_TIME_LIMIT(struct qp_request_options, time_limit),
    {0},
};

static const struct schema options_schema = {
    .name = "QpOptions", .size = sizeof(struct qp_request_options), .fields = options_fields};

static const struct field request_fields[] = {
    FIELDS_OF(struct qp_request, problem, .schema = &qp_problem_schema),
    FIELD_STRING("model_id", struct qp_request, model_id,
                 .doc = "A stored problem. Send with it only the vectors that differ."),
    FIELD_OBJECT("options", struct qp_request, options, .schema = &options_schema),
    {0},
};

const struct schema qp_request_schema = {.size = sizeof(struct qp_request),
                                         .fields = request_fields};

/* The pointer of the first field that a stored problem fixes, or NULL. */
static const char *fixed_field(const struct sent_problem *sent)
{
    if (sent->P.matrix.rows)
        return "/P";
    if (sent->G.matrix.rows)
        return "/G";
    if (sent->A.matrix.rows)
        return "/A";
    if (sent->has_triangle)
        return "/triangle";
    if (sent->has_dims)
        return "/dims";
    return sent->repair ? "/repair" : NULL;
}

enum error_code qp_request_validate(const struct qp_request *request, struct error *error)
{
    if (!request->model_id && request->problem.vectors.q.size == 0)
        return error_invalid(error, "/q",
                             "q is missing or empty. Send the linear cost of each variable, zeros "
                             "if there is none, or the model_id of a stored problem.");
    const char *fixed = request->model_id ? fixed_field(&request->problem) : NULL;
    if (fixed)
        return error_invalid(error, fixed,
                             "%s cannot be sent with model_id: only q, h, b, lb and ub of a stored "
                             "problem can differ. Send the whole problem instead.",
                             fixed + 1);
    return ERR_NONE;
}

static enum error_code begin_stored(const struct qp_request *request, const struct model_kind *kind,
                                    struct call *call, struct qp_setup *setup)
{
    const void *model = NULL;
    TRY(model_use(call, kind, request->model_id, &model));
    setup->prepared = *(const struct prepared_qp *)model;
    TRY(qp_vectors_settle(&request->problem.vectors, setup->prepared.problem.vectors.q.size,
                          call->task.arena, &setup->changes));
    solve_begin(call, request->options.time_limit);
    return ERR_NONE;
}

enum error_code qp_request_begin(const struct qp_request *request, const struct model_kind *kind,
                                 struct call *call, struct qp_setup *setup)
{
    *setup = (struct qp_setup){0};
    if (request->model_id)
        return begin_stored(request, kind, call, setup);
    TRY(qp_problem_settle(&request->problem, call->task.arena, &setup->prepared.problem));
    solve_begin(call, request->options.time_limit);
    struct task analysis = solve_analysis_task(call);
    if (call->rehearsal && request->problem.repair) /* then no P is refused as not convex */
        analysis.deadline = -INFINITY;
    return qp_prepare(&setup->prepared.problem, &analysis, &setup->prepared.plan);
}
