#include "core/library/arrays.h"
#include "core/library/call.h"
#include "core/metric/metric.h"
#include "core/svm/svm.h"

#include <math.h>

_Static_assert((int)CONVEXD_ONE_CLASS == SVM_ONE_CLASS &&
                   (int)CONVEXD_PRECOMPUTED == SVM_PRECOMPUTED,
               "the public enumerations follow the core's");

/* What the caller sees, and behind it what predictions use. */
struct machine {
    struct convexd_svm shown;
    struct svm_result result;
    const struct svm_predictor *predictor;
};

/* A model and the rows to apply it to. */
struct application {
    const void *model;
    const struct convexd_matrix *X;
    int components;
};

static enum error_code take_samples(const struct convexd_svm_problem *given, struct error *error,
                                    struct svm_problem *problem)
{
    const int rows = given->X.rows;
    struct vector targets;
    TRY(take_matrix(&given->X, "/X", error, &problem->X));
    TRY(take_vector(rows, given->sample_weight, 0, "/sample_weight", error,
                    &problem->sample_weight));
    if (problem->type == SVM_CLASSIFICATION) {
        problem->labels = given->labels;
        problem->class_count = given->class_count;
        problem->class_weight = given->class_weight;
        TRY(check_count(given->class_count, "/class_count", error));
        return check_indices(rows, given->labels, given->class_count, "/labels", error);
    }
    if (problem->type == SVM_ONE_CLASS)
        return ERR_NONE;
    problem->targets = given->targets;
    if (!given->targets)
        return error_invalid(error, "/targets", "A regression needs a target for each row.");
    return take_vector(rows, given->targets, 0, "/targets", error, &targets);
}

static enum error_code pose_machine(const struct convexd_svm_problem *given, struct error *error,
                                    struct svm_grid *grid, struct svm_problem *problem)
{
    if (given->type > CONVEXD_ONE_CLASS || given->kernel > CONVEXD_PRECOMPUTED ||
        !isfinite(given->coef0))
        return error_invalid(error, "/kernel",
                             "Give a type and a kernel from convexd.h, and a finite coef0.");
    *grid = (struct svm_grid){.C = {given->C != 0, &given->C},
                              .gamma = {given->gamma != 0, &given->gamma},
                              .folds = SVM_DEFAULT_FOLDS};
    *problem = (struct svm_problem){
        .type = (enum svm_type)given->type,
        .kernel = {(enum svm_kernel_kind)given->kernel, given->gamma, given->coef0,
                   (int)or_default(given->degree, SVM_DEFAULT_DEGREE)},
        .gamma_rule = given->gamma != 0 ? SVM_GAMMA_GIVEN : SVM_GAMMA_SCALE,
        .C = or_default(given->C, 1),
        .epsilon = given->epsilon,
        .nu = given->nu,
        .scale = given->scale,
        .probability = given->probability,
        .tune = given->tune ? grid : NULL};
    return take_samples(given, error, problem);
}

static enum error_code train(const void *given, const struct convexd_settings *settings,
                             const struct task *task, void *object)
{
    struct machine *machine = object;
    const struct svm_options options = {
        SVM_AUTO, or_default(settings->tolerance, SVM_DEFAULT_TOLERANCE), settings->max_iterations};
    const struct svm_result *result = &machine->result;
    const struct svm_model *model = &result->model;
    struct svm_grid grid;
    struct svm_problem problem;
    TRY(pose_machine(given, task->error, &grid, &problem));
    TRY(svm_train(&problem, &options, task, &machine->result));
    TRY(svm_predictor_create(model, task->arena, &machine->predictor));
    machine->shown = (struct convexd_svm){.objective = result->objective,
                                          .gamma = model->kernel.gamma,
                                          .tuned_C = result->tuning.best.C,
                                          .tuned_score = result->tuning.best.score,
                                          .class_count = model->class_count,
                                          .support_count = model->support_count,
                                          .classes = result->classes,
                                          .support = model->support,
                                          .dual_coef = give_matrix(model->dual_coef),
                                          .intercept = model->intercept.values};
    return call_outcome(&result->outcome, task->arena, &machine->shown.outcome);
}

static enum error_code predict(const void *input, const struct convexd_settings *settings,
                               const struct task *task, void *object)
{
    const struct application *application = input;
    const struct machine *machine = application->model;
    struct matrix X;
    struct svm_prediction made;
    (void)settings;
    TRY(take_matrix(application->X, "/X", task->error, &X));
    TRY(svm_predict(machine->predictor, &X, true, task, &made));
    for (int i = 0; i < X.rows && machine->shown.class_count; i++)
        made.labels[i] = machine->shown.classes[made.labels[i]];
    *(struct convexd_prediction *)object = (struct convexd_prediction){
        made.labels, give_matrix(made.decision_values), give_matrix(made.probabilities)};
    return ERR_NONE;
}

static enum error_code learn(const void *input, const struct convexd_settings *settings,
                             const struct task *task, void *object)
{
    const struct convexd_metric_problem *given = input;
    const struct metric_options options = {
        or_default(settings->tolerance, METRIC_DEFAULT_TOLERANCE),
        (int)or_default(settings->max_iterations, METRIC_DEFAULT_MAX_ITERATIONS)};
    struct metric_problem problem = {.group = given->groups,
                                     .group_count = given->group_count,
                                     .push = or_default(given->push, 1),
                                     .neighbors = given->neighbors};
    struct metric_result result;
    struct convexd_metric *metric = object;
    TRY(take_matrix(&given->X, "/X", task->error, &problem.X));
    TRY(check_count(given->group_count, "/group_count", task->error));
    TRY(check_indices(given->X.rows, given->groups, given->group_count, "/groups", task->error));
    TRY(metric_learn(&problem, &options, task, &result));
    *metric = (struct convexd_metric){.objective = result.objective,
                                      .lower_bound = result.lower_bound,
                                      .A = give_matrix(result.model.A),
                                      .L = give_matrix(result.model.L),
                                      .rank = result.model.rank};
    return call_outcome(&result.outcome, task->arena, &metric->outcome);
}

static enum error_code transform(const void *input, const struct convexd_settings *settings,
                                 const struct task *task, void *object)
{
    const struct application *application = input;
    const struct convexd_metric *metric = application->model;
    struct metric_model model = {.rank = metric->rank};
    struct matrix X, mapped;
    (void)settings;
    TRY(take_matrix(&metric->L, "/L", task->error, &model.L));
    if (model.L.rows != model.L.cols || model.L.rows == 0)
        return error_invalid(task->error, "/L", "L must be square, as it was learned.");
    TRY(take_matrix(application->X, "/X", task->error, &X));
    TRY(metric_transform(&model, &X, application->components, task, &mapped));
    *(struct convexd_matrix *)object = give_matrix(mapped);
    return ERR_NONE;
}

const struct convexd_svm *convexd_svm_train(const struct convexd_svm_problem *problem,
                                            const struct convexd_settings *settings,
                                            struct convexd_error *error)
{
    return call_run(train, problem, sizeof(struct machine), settings, error);
}

const struct convexd_prediction *convexd_svm_predict(const struct convexd_svm *svm,
                                                     const struct convexd_matrix *X,
                                                     const struct convexd_settings *settings,
                                                     struct convexd_error *error)
{
    return call_run(predict, svm && X ? &(struct application){svm, X, 0} : NULL,
                    sizeof(struct convexd_prediction), settings, error);
}

const struct convexd_metric *convexd_metric_learn(const struct convexd_metric_problem *problem,
                                                  const struct convexd_settings *settings,
                                                  struct convexd_error *error)
{
    return call_run(learn, problem, sizeof(struct convexd_metric), settings, error);
}

const struct convexd_matrix *convexd_metric_transform(const struct convexd_metric *metric,
                                                      const struct convexd_matrix *X,
                                                      int components,
                                                      const struct convexd_settings *settings,
                                                      struct convexd_error *error)
{
    return call_run(transform, metric && X ? &(struct application){metric, X, components} : NULL,
                    sizeof(struct convexd_matrix), settings, error);
}
