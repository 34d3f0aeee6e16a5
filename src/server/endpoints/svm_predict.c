/* POST /svm/predict */
#include "server/codec/describe.h"
#include "server/endpoints/new_rows.h"
#include "server/endpoints/solving.h"
#include "server/endpoints/svm_model.h"

struct arguments {
    struct model_source source;
    struct svm_record model;
    struct new_rows rows;
    bool decision_values;
};

static const struct field argument_fields[] = {
    FIELDS_MODEL_SOURCE(struct arguments, svm_record_schema),
    FIELDS_NEW_ROWS(struct arguments,
                    "One sample in each row of a matrix or in each object, or its kernel values "
                    "with every training row."),
    FIELD_BOOL("decision_values", struct arguments, decision_values,
               .doc = "Also return the decision values."),
    {0},
};

static void write_decisions(const struct field *field, const void *member, struct writer *writer)
{
    const struct matrix *values = member;
    if (values->cols == 1)
        write_numbers(writer, values->values, values->rows);
    else
        type_matrix.write(field, values, writer);
}

static void describe_decisions(const struct field *field, struct describer *describer)
{
    (void)field;
    describe_either(&type_vector, &type_matrix, describer);
}

/* A matrix that is written as a flat list if it has one column. */
static const struct field_type type_decisions = {
    .size = sizeof(struct matrix), .write = write_decisions, .describe = describe_decisions};

struct reply {
    struct labels predictions, classes;
    struct svm_prediction found;
    bool has_decision_values;
    struct table_report table;
    struct warnings warnings;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_LABELS("predictions", struct reply, predictions, .required = true,
                 .doc = "For each row: its class, its number, or for one_class 1 inside and -1 "
                        "outside."),
    FIELD_LABELS("classes", struct reply, classes,
                 .doc = "The order that probabilities and a classifier's decision_values follow."),
    FIELD_MATRIX("probabilities", struct reply, found.probabilities,
                 .doc = "For each row, one for each class, if the model was trained with them."),
    FIELD_OF(type_decisions, struct matrix, "decision_values", struct reply, found.decision_values,
             GIVEN(struct reply, has_decision_values),
             .doc = "One number for each row, positive for the second of two classes. With more "
                    "classes, one for each pair (0, 1), (0, 2), ..., positive for its first."),
    FIELD_TABLE_REPORT(struct reply, table),
    FIELD_WARNINGS(struct reply, warnings),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    return model_source_validate(&arguments->source, &svm_model_kind, &arguments->model, call);
}

static enum error_code name_predictions(const struct svm_machine *machine, int rows,
                                        const struct svm_prediction *found, struct arena *arena,
                                        struct labels *predictions)
{
    if (machine->type == SVM_CLASSIFICATION)
        return labels_pick(&machine->classes, rows, found->labels, arena, predictions);
    union label *values = ARENA_NEW(arena, union label, rows);
    TRY(arena_status(arena));
    for (int i = 0; i < rows; i++)
        values[i].number =
            machine->type == SVM_REGRESSION ? found->decision_values.values[i] : found->labels[i];
    *predictions = (struct labels){LABELS_NUMBERS, rows, values};
    return ERR_NONE;
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    struct reply *reply = output;
    const void *prepared = NULL;
    TRY(model_source_use(&arguments->source, &svm_model_kind, call, &prepared));
    const struct svm_machine *machine = prepared;
    struct matrix X;
    TRY(new_rows_prepare(&arguments->rows, machine->preparation, machine->features, call,
                         &reply->table, &reply->warnings, &X));
    solve_begin(call, INFINITY);
    TRY(svm_predict(machine->predictor, &X, arguments->decision_values, &call->task,
                    &reply->found));
    reply->timing = solve_end(call);
    reply->has_decision_values = arguments->decision_values;
    if (reply->has_decision_values || reply->found.probabilities.rows > 0)
        reply->classes = machine->classes;
    return name_predictions(machine, X.rows, &reply->found, call->task.arena, &reply->predictions);
}

static const struct schema argument_schema = {
    .name = "SvmPredictRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "SvmPredictReply");

const struct endpoint svm_predict_endpoint = {.name = "predictSvm",
                                              .summary = "Apply a trained model to rows",
                                              .lane = LANE_QUICK,
                                              .body = &argument_schema,
                                              .reply = &reply_schema,
                                              .takes_files = true,
                                              .validate = validate,
                                              .run = run};
