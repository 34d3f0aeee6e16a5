/* POST /svm/predict */
#include "server/endpoints/solving.h"
#include "server/endpoints/svm_model.h"

struct arguments {
    struct model_source source;
    struct svm_record model;
    struct matrix X;
    bool decision_values;
};

static const struct field argument_fields[] = {
    FIELDS_MODEL_SOURCE(struct arguments, svm_record_schema),
    FIELD_MATRIX("X", struct arguments, X, .required = true, .doc = "One sample in each row."),
    FIELD_BOOL("decision_values", struct arguments, decision_values,
               .doc = "Also return the decision values."),
    {0},
};

struct reply {
    struct labels predictions;
    struct vector decision_values;
    struct warnings warnings;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_LABELS("predictions", struct reply, predictions, .required = true,
                 .doc = "The class of each row."),
    FIELD_VECTOR("decision_values", struct reply, decision_values,
                 .doc = "One for each row, positive for the second class."),
    FIELD_WARNINGS(struct reply, warnings),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    return model_source_validate(&arguments->source, &svm_model_kind, &arguments->model, call);
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    const int rows = arguments->X.rows;
    struct reply *reply = output;
    const void *prepared = NULL;
    TRY(model_source_use(&arguments->source, &svm_model_kind, call, &prepared));
    const struct svm_classifier *classifier = prepared;
    struct svm_prediction prediction;
    solve_begin(call, INFINITY);
    TRY(svm_predict(classifier->predictor, &arguments->X, &call->task, &prediction));
    reply->timing = solve_end(call);
    if (arguments->decision_values)
        reply->decision_values = (struct vector){rows, prediction.decision_values};
    return labels_pick(&classifier->classes, rows, prediction.labels, call->task.arena,
                       &reply->predictions);
}

static const struct schema argument_schema = {
    .name = "SvmPredictRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "SvmPredictReply");

const struct endpoint svm_predict_endpoint = {.name = "predictSvm",
                                              .summary = "Classify rows with a trained model",
                                              .lane = LANE_QUICK,
                                              .body = &argument_schema,
                                              .reply = &reply_schema,
                                              .validate = validate,
                                              .run = run};
