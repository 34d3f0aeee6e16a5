/* POST /qp and POST /cone, which differ by dims. */
#include "server/endpoints/qp_answer.h"
#include "server/endpoints/qp_request.h"
#include "server/endpoints/solving.h"

struct arguments {
    struct qp_request request;
    bool store, history;
};

static const struct field argument_fields[] = {
    FIELDS_OF(struct arguments, request, .schema = &qp_request_schema),
    FIELD_BOOL("store", struct arguments, store,
               .doc = "Keep the problem, to be solved again with other vectors."),
    FIELD_WANTS_HISTORY(struct arguments, history),
    {0},
};

static const struct field cone_argument_fields[] = {
    {.type = &type_object,
     .schema = &(const struct schema){.size = sizeof(struct arguments), .fields = argument_fields}},
    FIELDS_OF(struct arguments, request.problem, .schema = &qp_dims_schema),
    {0},
};

struct reply {
    struct qp_answer answer;
    bool repaired;
    struct qp_repair repair;
    const char *model_id;
    struct history history;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELDS_OF(struct reply, answer, .schema = &qp_answer_schema),
    FIELD_OBJECT("repair", struct reply, repair, .schema = &qp_repair_schema,
                 GIVEN(struct reply, repaired)),
    FIELD_STRING("model_id", struct reply, model_id, .doc = "Present if store was true."),
    FIELD_HISTORY(struct reply, history.steps),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    const struct arguments *arguments = input;
    if (arguments->store && arguments->request.model_id)
        return error_invalid(call->task.error, "/store",
                             "store cannot be sent with model_id, as nothing stored ever changes. "
                             "Send the whole problem to store another.");
    return qp_request_validate(&arguments->request, call->task.error);
}

static enum error_code solve(const struct arguments *arguments, const struct model_kind *kind,
                             struct call *call, struct reply *reply)
{
    const struct qp_request *request = &arguments->request;

    struct qp_setup setup;
    struct qp_result result;
    TRY(qp_request_begin(request, kind, call, &setup));
    struct task task = call->task;
    if (arguments->history)
        TRY(solve_record(&task, &reply->history));
    TRY(qp_solve(setup.prepared.plan, request->model_id ? &setup.changes : NULL,
                 &request->options.solver, &task, &result));
    reply->timing = solve_end(call);
    reply->answer = qp_answer_of(&result);
    reply->repair = qp_plan_repair(setup.prepared.plan);
    reply->repaired = reply->repair.distance > 0;
    return arguments->store ? qp_problem_store(call, kind, &request->problem, &reply->model_id)
                            : ERR_NONE;
}

static enum error_code run_qp(const void *input, struct call *call, void *output)
{
    return solve(input, &qp_model_kind, call, output);
}

static enum error_code run_cone(const void *input, struct call *call, void *output)
{
    return solve(input, &cone_model_kind, call, output);
}

static const struct schema cone_argument_schema = {
    .name = "ConeRequest", .size = sizeof(struct arguments), .fields = cone_argument_fields};
static const struct schema argument_schema = {
    .name = "QpRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "QpReply");

const struct endpoint qp_endpoint = {
    .name = "solveQp",
    .summary = "Minimise x'Px/2 + q'x subject to Gx <= h, Ax = b and lb <= x <= ub",
    .lane = LANE_SOLVE,
    .body = &argument_schema,
    .reply = &reply_schema,
    .validate = validate,
    .run = run_qp};

const struct endpoint cone_endpoint = {
    .name = "solveCone",
    .summary = "Minimise x'Px/2 + q'x with h - Gx in linear, second-order and semidefinite cones",
    .lane = LANE_SOLVE,
    .body = &cone_argument_schema,
    .reply = &reply_schema,
    .validate = validate,
    .run = run_cone};
