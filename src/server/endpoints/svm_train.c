/* POST /svm/train */
#include "server/endpoints/solving.h"
#include "server/endpoints/svm_request.h"

struct reply {
    struct svm_result result;
    bool tuned;
    struct tuning_report tuning;
    const char *model_id;
    bool has_model;
    struct svm_record model;
    struct table_report table;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELDS_OUTCOME(struct reply, result.outcome),
    FIELD_CHOICE("solver", struct reply, result.solver, .choices = SVM_SOLVER_NAMES,
                 .required = true,
                 .doc = "The one that ran: interior_point if it solved any pair of classes."),
    FIELD_NUMBER("objective", struct reply, result.objective, .required = true,
                 .doc = "The dual, as a minimum, summed over the pairs of classes."),
    FIELD_NUMBER("violation", struct reply, result.violation, .required = true,
                 .doc = "Of the optimality conditions, the largest over the pairs of classes."),
    FIELD_OBJECT("tuning", struct reply, tuning, .schema = &tuning_report_schema,
                 GIVEN(struct reply, tuned)),
    FIELD_TABLE_REPORT(struct reply, table),
    FIELD_NEW_MODEL_ID(struct reply),
    FIELD_OBJECT("model", struct reply, model, .schema = &svm_record_schema,
                 GIVEN(struct reply, has_model)),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code number_as_sent(const int *row_numbers, struct arena *arena,
                                      struct indices *rows)
{
    int *numbers = ARENA_NEW(arena, int, rows->size);
    TRY(arena_status(arena));
    for (int k = 0; k < rows->size; k++)
        numbers[k] = row_numbers[rows->values[k]];
    rows->values = numbers;
    return ERR_NONE;
}

static enum error_code deliver_model(const struct svm_request *request, struct call *call,
                                     struct reply *reply)
{
    const struct svm_result *result = &reply->result;
    struct labels classes = {0};
    TRY(labels_pick(&request->data.classes, result->model.class_count, result->classes,
                    call->task.arena, &classes));
    reply->model = svm_record_of(&result->model, classes);
    reply->model.preparation = request->data.preparation;
    if (request->data.row_numbers)
        TRY(number_as_sent(request->data.row_numbers, call->task.arena, &reply->model.support));
    reply->has_model = request->delivery.return_model;
    if (!request->delivery.store)
        return ERR_NONE;
    return model_store(call, &svm_model_kind, &reply->model, &reply->model_id);
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct svm_request *request = input;
    const struct svm_options options = {.solver = request->solver,
                                        .tolerance = request->options.tolerance,
                                        .max_iterations = request->options.max_iterations};
    struct reply *reply = output;
    solve_begin(call, request->options.time_limit);
    TRY(labelled_blame(&request->data,
                       svm_train(&request->problem, &options, &call->task, &reply->result),
                       call->task.error));
    reply->timing = solve_end(call);
    reply->table = request->data.report;
    labelled_warn(&request->data, call->task.arena, &reply->result.outcome.warnings);
    svm_request_warn_of_unused(request, call->task.arena, &reply->result.outcome.warnings);
    reply->tuned = reply->result.tuning.count > 0;
    if (reply->tuned)
        TRY(tuning_report_create(&request->problem, &reply->result.tuning, call->task.arena,
                                 &reply->tuning));
    return deliver_model(request, call, reply);
}

static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "SvmTrainReply");

const struct endpoint svm_train_endpoint = {.name = "trainSvm",
                                            .summary = "Train a support vector machine",
                                            .lane = LANE_SOLVE,
                                            .body = &svm_request_schema,
                                            .reply = &reply_schema,
                                            .takes_files = true,
                                            .validate = svm_request_validate,
                                            .run = run};
