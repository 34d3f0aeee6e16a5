/* POST /qp/batch */
#include "server/endpoints/qp_answer.h"
#include "server/endpoints/qp_request.h"
#include "server/endpoints/solving.h"

struct arguments {
    struct qp_request request;
    struct list cases;
};

static const struct field argument_fields[] = {
    FIELDS_OF(struct arguments, request, .schema = &qp_request_schema),
    FIELD_LIST("cases", struct arguments, cases, .item = &type_object, .schema = &qp_vectors_schema,
               .required = true,
               .doc = "A list of objects, each replacing some of q, h, b, lb and ub."),
    {0},
};

struct reply {
    struct list results;
    double iterations;
    struct warnings warnings;
    bool repaired;
    struct qp_repair repair;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_LIST("results", struct reply, results, .item = &type_object, .schema = &qp_answer_schema,
               .required = true, .doc = "One for each case, in order."),
    FIELD_NUMBER("iterations", struct reply, iterations, .required = true,
                 .doc = "Of all cases together."),
    FIELD_WARNINGS(struct reply, warnings),
    FIELD_OBJECT("repair", struct reply, repair, .schema = &qp_repair_schema,
                 GIVEN(struct reply, repaired)),
    FIELD_TIMING(struct reply, timing),
    {0},
};

/* The problem need not have a vector that every case has. The first case's then stands in. */
static void borrow_from_cases(struct list cases, struct sent_vectors *base)
{
    const struct sent_vectors *each = cases.items;
    bool q = !base->q.size, h = !base->h.vector.size, b = !base->b.size;
    for (int k = 0; k < cases.count; k++) {
        q &= each[k].q.size > 0;
        h &= each[k].h.vector.size > 0;
        b &= each[k].b.size > 0;
    }
    base->q = q ? each->q : base->q;
    base->h = h ? each->h : base->h;
    base->b = b ? each->b : base->b;
}

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    if (!arguments->request.model_id)
        borrow_from_cases(arguments->cases, &arguments->request.problem.vectors);
    return qp_request_validate(&arguments->request, call->task.error);
}

static struct vector either(struct vector own, struct vector shared)
{
    return own.size ? own : shared;
}

/* What a case leaves out comes from the changes that were sent beside model_id. */
static enum error_code settle_cases(struct list sent, const struct qp_setup *setup,
                                    struct arena *arena, struct qp_vectors *cases)
{
    const struct qp_vectors shared = setup->changes;
    for (int k = 0; k < sent.count; k++) {
        struct qp_vectors own;
        TRY(qp_vectors_settle((const struct sent_vectors *)sent.items + k,
                              setup->prepared.problem.vectors.q.size, arena, &own));
        cases[k] = (struct qp_vectors){.q = either(own.q, shared.q),
                                       .h = either(own.h, shared.h),
                                       .b = either(own.b, shared.b),
                                       .lb = either(own.lb, shared.lb),
                                       .ub = either(own.ub, shared.ub)};
    }
    return ERR_NONE;
}

static enum error_code report(const struct qp_result *results, int count, struct arena *arena,
                              struct reply *reply)
{
    struct qp_answer *answers = ARENA_NEW(arena, struct qp_answer, count);
    TRY(arena_status(arena));
    int unsolved = 0;
    for (int k = 0; k < count; k++) {
        answers[k] = qp_answer_of(&results[k]);
        reply->iterations += results[k].outcome.iterations;
        unsolved += results[k].outcome.status != STATUS_OPTIMAL;
    }
    reply->results = (struct list){count, answers};
    if (unsolved)
        warnings_add(&reply->warnings, arena,
                     "The status is not optimal in %d of the %d cases; see each result.", unsolved,
                     count);
    return ERR_NONE;
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    const int count = arguments->cases.count;
    struct reply *reply = output;
    struct arena *arena = call->task.arena;
    struct qp_vectors *cases = ARENA_NEW(arena, struct qp_vectors, count);
    struct qp_result *results = ARENA_NEW(arena, struct qp_result, count);
    TRY(arena_status(arena));
    struct qp_setup setup;
    TRY(qp_request_begin(&arguments->request, &qp_model_kind, call, &setup));
    TRY(qp_check_changes(setup.prepared.plan, &setup.changes, call->task.error));
    TRY(settle_cases(arguments->cases, &setup, arena, cases));
    TRY(qp_solve_batch(setup.prepared.plan, cases, count, &arguments->request.options.solver,
                       &call->task, results));
    reply->timing = solve_end(call);
    reply->repair = qp_plan_repair(setup.prepared.plan);
    reply->repaired = reply->repair.distance > 0;
    return report(results, count, arena, reply);
}

static const struct schema argument_schema = {
    .name = "QpBatchRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "QpBatchReply");

const struct endpoint qp_batch_endpoint = {
    .name = "solveQpBatch",
    .summary = "Solve one quadratic program for each of several sets of vectors",
    .lane = LANE_SOLVE,
    .body = &argument_schema,
    .reply = &reply_schema,
    .validate = validate,
    .run = run};
