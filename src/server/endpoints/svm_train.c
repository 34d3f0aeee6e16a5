/* POST /svm/train */
#include "server/endpoints/solving.h"
#include "server/endpoints/svm_model.h"

enum solver { SOLVER_AUTO, SOLVER_INTERIOR_POINT };

static const char *const SOLVER_NAMES[] = {
    [SOLVER_AUTO] = "auto", [SOLVER_INTERIOR_POINT] = "interior_point", NULL};
static const char *const GAMMA_RULE_NAMES[] = {
    [SVM_GAMMA_SCALE] = "scale", [SVM_GAMMA_AUTO] = "auto", NULL};

struct options {
    struct svm_options solver;
    double time_limit;
};

static const struct field option_fields[] = {
    FIELD_NUMBER("tolerance", struct options, solver.tolerance, .initial = SVM_DEFAULT_TOLERANCE,
                 .range = ABOVE_UP_TO(0, 1),
                 .doc = "The largest violation of the optimality conditions, as in LIBSVM."),
    FIELD_INTEGER("max_iterations", struct options, solver.max_iterations,
                  .initial = SVM_DEFAULT_MAX_ITERATIONS, .range = AT_LEAST(1)),
    FIELD_TIME_LIMIT(struct options, time_limit),
    {0},
};

static const struct schema option_schema = {.size = sizeof(struct options),
                                            .fields = option_fields};

struct arguments {
    struct labelled data;
    unsigned type;
    struct svm_kernel kernel;
    struct number_or_keyword gamma;
    double C;
    enum solver solver;
    struct options options;
    struct delivery delivery;
};

static const struct field argument_fields[] = {
    FIELD_MATRIX("X", struct arguments, data.X, .required = true, .doc = "One sample in each row."),
    FIELD_LABELS("y", struct arguments, data.y, .required = true,
                 .doc = "The label of each row, in two classes."),
    FIELD_CHOICE("type", struct arguments, type, .choices = CHOICES("classification")),
    FIELDS_OF(struct arguments, kernel, .schema = &svm_kernel_schema),
    FIELD_NUMBER_OR_KEYWORD(
        "gamma", struct arguments, gamma, .choices = GAMMA_RULE_NAMES, .range = POSITIVE,
        .doc = "scale is 1 / (features * variance of X); auto is 1 / features."),
    FIELD_NUMBER("C", struct arguments, C, .initial = 1, .range = POSITIVE,
                 .doc = "The price of a row on the wrong side of the margin."),
    FIELD_CHOICE("solver", struct arguments, solver, .choices = SOLVER_NAMES),
    FIELD_OBJECT("options", struct arguments, options, .schema = &option_schema),
    FIELDS_OF(struct arguments, delivery, .schema = &delivery_schema),
    {0},
};

struct reply {
    struct svm_result result;
    enum solver solver;
    const char *model_id;
    bool has_model;
    struct svm_record model;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELDS_OUTCOME(struct reply, result.outcome),
    FIELD_CHOICE("solver", struct reply, solver, .choices = SOLVER_NAMES, .required = true,
                 .doc = "The one that ran."),
    FIELD_NUMBER("objective", struct reply, result.objective, .required = true,
                 .doc = "The dual, as a minimum."),
    FIELD_NUMBER("violation", struct reply, result.violation, .required = true,
                 .doc = "Of the optimality conditions, by the model's predictions on X."),
    FIELD_NEW_MODEL_ID(struct reply),
    FIELD_OBJECT("model", struct reply, model, .schema = &svm_record_schema,
                 GIVEN(struct reply, has_model)),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    return labelled_classify(&arguments->data, &call->task);
}

static struct svm_problem problem_of(const struct arguments *arguments)
{
    const struct number_or_keyword gamma = arguments->gamma;
    struct svm_problem problem = {
        .X = arguments->data.X,
        .labels = arguments->data.places,
        .class_count = arguments->data.classes.count,
        .kernel = arguments->kernel,
        .gamma_rule = gamma.keyword == NO_KEYWORD ? SVM_GAMMA_GIVEN : gamma.keyword,
        .C = arguments->C,
    };
    problem.kernel.gamma = gamma.number;
    return problem;
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    const struct svm_problem problem = problem_of(arguments);
    struct reply *reply = output;
    solve_begin(call, arguments->options.time_limit);
    TRY(svm_train(&problem, &arguments->options.solver, &call->task, &reply->result));
    reply->timing = solve_end(call);
    reply->solver = SOLVER_INTERIOR_POINT;
    reply->model = svm_record_of(&reply->result.model, arguments->data.classes);
    reply->has_model = arguments->delivery.return_model;
    if (!arguments->delivery.store)
        return ERR_NONE;
    return model_store(call, &svm_model_kind, &reply->model, &reply->model_id);
}

static const struct schema argument_schema = {
    .name = "SvmTrainRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "SvmTrainReply");

const struct endpoint svm_train_endpoint = {.name = "trainSvm",
                                            .summary = "Train a support vector classifier",
                                            .lane = LANE_SOLVE,
                                            .body = &argument_schema,
                                            .reply = &reply_schema,
                                            .validate = validate,
                                            .run = run};
