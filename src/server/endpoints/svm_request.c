#include "server/endpoints/svm_request.h"

#include "core/svm/scaling.h"
#include "server/endpoints/solving.h"

const char *const SVM_SOLVER_NAMES[] = {[SVM_AUTO] = "auto",
                                        [SVM_INTERIOR_POINT] = "interior_point",
                                        [SVM_DECOMPOSITION] = "decomposition",
                                        NULL};
static const char *const GAMMA_RULE_NAMES[] = {
    [SVM_GAMMA_SCALE] = "scale", [SVM_GAMMA_AUTO] = "auto", NULL};

static const struct field option_fields[] = {
    FIELD_NUMBER("tolerance", struct svm_limits, tolerance, .initial = SVM_DEFAULT_TOLERANCE,
                 .range = ABOVE_UP_TO(0, 1),
                 .doc = "The largest violation of the optimality conditions, as in LIBSVM."),
    FIELD_INTEGER("max_iterations", struct svm_limits, max_iterations, .initial = NAN,
                  .range = AT_LEAST(1), .doc = "For each pair of classes. No limit by default."),
    FIELD_TIME_LIMIT(struct svm_limits, time_limit),
    {0},
};

static const struct schema option_schema = {.size = sizeof(struct svm_limits),
                                            .fields = option_fields};

static const struct field request_fields[] = {
    FIELD_SAMPLES(struct svm_request, data.sent, .required = true,
                  .doc = "One sample in each row of a matrix or in each object, or the square "
                         "matrix of a precomputed kernel."),
    FIELD_LABELS("y", struct svm_request, data.y, .json_only = true,
                 .doc = "The label of each row, or its number in a regression. A table may have "
                        "target instead, and one_class needs neither."),
    FIELDS_TABLE_OPTIONS(struct svm_request),
    FIELD_CHOICE("type", struct svm_request, problem.type, .choices = SVM_TYPE_NAMES),
    FIELDS_OF(struct svm_request, problem.kernel, .schema = &svm_kernel_schema),
    FIELD_NUMBER_OR_KEYWORD(
        "gamma", struct svm_request, gamma, .choices = GAMMA_RULE_NAMES, .range = POSITIVE,
        GIVEN(struct svm_request, sent.gamma),
        .doc = "A number, scale (the default) for 1 / (features * variance of X), or auto for "
               "1 / features."),
    FIELD_NUMBER("C", struct svm_request, problem.C, .initial = 1, .range = POSITIVE,
                 GIVEN(struct svm_request, sent.C),
                 .doc = "The price of an error on a training row; 1 by default."),
    FIELD_NUMBER("epsilon", struct svm_request, problem.epsilon, .initial = 0.1,
                 .range = AT_LEAST(0), GIVEN(struct svm_request, sent.epsilon),
                 .doc = "The error that costs a regression nothing; 0.1 by default."),
    FIELD_NUMBER("nu", struct svm_request, problem.nu, .initial = NAN, .range = ABOVE_UP_TO(0, 1),
                 .doc = "Selects the nu form: at most this share of rows are margin errors, and at "
                        "least this share support vectors. one_class takes 0.5 by default."),
    FIELD_OF(type_class_weight, struct class_weight, "class_weight", struct svm_request,
             class_weight, GIVEN(struct svm_request, sent.class_weight),
             .doc = "Multiplies C for each class: by label, or inversely to its number of rows."),
    FIELD_OF(type_weights, struct weights, "sample_weight", struct svm_request, data.weights,
             .doc = "Multiplies C for each row: a list, or the name of a table's column. A row of "
                    "weight zero is as good as absent."),
    FIELD_BOOL("probability", struct svm_request, problem.probability,
               .doc = "Also learn the probability of each class."),
    FIELD_OF(type_tune, struct tune, "tune", struct svm_request, tune,
             .doc = "Choose C and gamma by cross-validation."),
    FIELD_INTEGER("seed", struct svm_request, seed, .range = AT_LEAST(0),
                  .doc = "Decides the folds of probability and tune."),
    FIELD_CHOICE("solver", struct svm_request, solver, .choices = SVM_SOLVER_NAMES),
    FIELD_OBJECT("options", struct svm_request, options, .schema = &option_schema),
    FIELDS_OF(struct svm_request, delivery, .schema = &delivery_schema),
    {0},
};

const struct schema svm_request_schema = {
    .name = "SvmTrainRequest", .size = sizeof(struct svm_request), .fields = request_fields};

static enum error_code pose_classes(struct svm_request *request, struct call *call)
{
    struct svm_problem *problem = &request->problem;
    TRY(labelled_classify(&request->data, &call->task));
    const struct labels *classes = &request->data.classes;
    if (request->data.is_table && classes->kind == LABELS_NUMBERS && classes->count > 20)
        warnings_add(&request->data.warnings, call->task.arena,
                     "The target has %d different numbers, and each was taken for a class. If they "
                     "are quantities, set type to regression.",
                     classes->count);
    problem->labels = request->data.places;
    problem->class_count = request->data.classes.count;
    problem->balanced = request->class_weight.balanced;
    return class_weight_match(&request->class_weight, &request->data.classes,
                              request->data.choices.target != NULL, call, &problem->class_weight);
}

static enum error_code pose_rows(struct svm_request *request, struct call *call)
{
    struct svm_problem *problem = &request->problem;
    struct labelled *data = &request->data;
    if (problem->kernel.kind == SVM_PRECOMPUTED && (data->sent.table || call->form == FORM_CSV))
        return error_invalid(call->task.error, "/kernel",
                             "A precomputed kernel is a matrix, not a table. Send X as one.");
    TRY(labelled_prepare(data, svm_target_use(problem->type), call));
    problem->X = data->X;
    problem->row_numbers = data->row_numbers;
    problem->sample_weight = data->weights.vector;
    problem->scale = data->choices.scale && !data->is_table; /* a recipe does its own */
    return ERR_NONE;
}

/* C bounds what one row adds to a prediction, so it must follow the units of a table's target. */
static enum error_code pose_targets(struct svm_request *request, struct call *call)
{
    enum { TELLING_POWER = 2 };
    struct svm_problem *problem = &request->problem;
    struct labelled *data = &request->data;
    TRY(labelled_targets(data, &call->task, &problem->targets));
    if (!data->is_table || request->sent.C)
        return ERR_NONE;
    const struct matrix column = {data->y.count, 1, .values = problem->targets};
    const double spread = sqrt(entry_variance(&column));
    const double power = spread > 0 ? fmin(50, round(log10(spread))) : 0;
    request->tune.grid.C_unit = pow(10, fmax(0, power));
    if (power >= TELLING_POWER && !request->tune.wanted)
        warnings_add(&data->warnings, call->task.arena,
                     "The target varies by about %.2g, which C = 1 cannot follow. Set C near that, "
                     "or tune.",
                     spread);
    return ERR_NONE;
}

static enum error_code pose_data(struct svm_request *request, struct call *call)
{
    struct svm_problem *problem = &request->problem;
    struct error *error = call->task.error;
    TRY(pose_rows(request, call));
    if (problem->type != SVM_ONE_CLASS && request->data.y.count == 0)
        return error_invalid(error, "/y",
                             "y is missing. Send one entry for each row of X, or \"type\": "
                             "\"one_class\" to learn without labels.");
    if (problem->type == SVM_CLASSIFICATION)
        return pose_classes(request, call);
    if (request->sent.class_weight)
        return error_invalid(error, "/class_weight",
                             "class_weight is for classification, but type is %s. Weigh the rows "
                             "with sample_weight.",
                             SVM_TYPE_NAMES[problem->type]);
    if (problem->type == SVM_REGRESSION)
        return pose_targets(request, call);
    if (problem->X.rows == 1) /* a flat list, with no y whose length would give it away */
        return error_invalid(error, "/X",
                             "X is a single row. Send a list for each sample, as in [[1], [2]].");
    return ERR_NONE;
}

/* A number given for C or gamma holds while the other is tuned. */
static void pose_grid(struct svm_request *request)
{
    struct svm_problem *problem = &request->problem;
    struct svm_grid *grid = &request->tune.grid;
    problem->tune = grid;
    if (request->sent.C && grid->C.size == 0 && svm_problem_has_C(problem))
        grid->C = (struct vector){1, &problem->C};
    if (problem->gamma_rule == SVM_GAMMA_GIVEN && grid->gamma.size == 0 &&
        svm_kernel_has_gamma(problem->kernel.kind))
        grid->gamma = (struct vector){1, &problem->kernel.gamma};
}

enum error_code svm_request_validate(void *input, struct call *call)
{
    struct svm_request *request = input;
    struct svm_problem *problem = &request->problem;
    const struct number_or_keyword gamma = request->gamma;
    problem->gamma_rule = gamma.keyword == NO_KEYWORD ? SVM_GAMMA_GIVEN : gamma.keyword;
    problem->kernel.gamma = gamma.number;
    problem->nu = isnan(problem->nu) ? 0 : problem->nu;
    problem->seed = request->seed;
    if (request->tune.wanted)
        pose_grid(request);
    return labelled_blame(&request->data, pose_data(request, call), call->task.error);
}

/* Whether the grid has a list of its own in place of the request's value. */
static bool replaces(struct vector list, const double *value)
{
    return list.size > 0 && list.values != value;
}

void svm_request_warn_of_unused(const struct svm_request *request, struct arena *arena,
                                struct warnings *warnings)
{
    const struct svm_problem *problem = &request->problem;
    const struct svm_kernel *kernel = &problem->kernel;
    const struct svm_grid *grid = &request->tune.grid;
    const bool regression = problem->type == SVM_REGRESSION;
    const struct {
        bool unused;
        const char *field, *reason;
    } checks[] = {
        {request->data.y.count > 0 && problem->type == SVM_ONE_CLASS, "y",
         "one_class learns from every row of X, without labels"},
        {request->sent.C && !svm_problem_has_C(problem), "C", "nu takes its place"},
        {request->sent.C && replaces(grid->C, &problem->C), "C", "tune.C takes its place"},
        {request->sent.epsilon && !regression, "epsilon", "it is for \"type\": \"regression\""},
        {request->sent.epsilon && regression && problem->nu > 0, "epsilon", "nu takes its place"},
        {request->sent.gamma && !svm_kernel_has_gamma(kernel->kind), "gamma",
         "it is for the rbf, poly and sigmoid kernels"},
        {request->sent.gamma && replaces(grid->gamma, &kernel->gamma), "gamma",
         "tune.gamma takes its place"},
        {kernel->degree != SVM_DEFAULT_DEGREE && kernel->kind != SVM_POLY, "degree",
         "it is for the poly kernel"},
        {kernel->coef0 != 0 && kernel->kind != SVM_POLY && kernel->kind != SVM_SIGMOID, "coef0",
         "it is for the poly and sigmoid kernels"},
    };
    for (size_t k = 0; k < sizeof checks / sizeof *checks; k++)
        if (checks[k].unused)
            warnings_add(warnings, arena, "%s has no effect here: %s.", checks[k].field,
                         checks[k].reason);
}
