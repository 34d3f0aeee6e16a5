#include "core/base/simd.h"
#include "core/base/spread.h"
#include "core/linalg/vector.h"
#include "core/svm/fold.h"
#include "core/svm/gram.h"
#include "core/svm/model.h"
#include "core/svm/probability.h"
#include "core/svm/tune.h"

#include <limits.h>
#include <math.h>

struct trainer {
    struct training training;
    const struct svm_options *options;
    struct machine *machines;
    int *fold_of;
    double *sigmoid_a, *sigmoid_b;
    atomic_bool calibration_cut_short;
};

static enum error_code fit_pair(void *context, int index, const struct task *task,
                                struct arena *kept)
{
    const struct trainer *t = context;
    const struct task keeping = task_in(task, kept);
    struct fold_fit fit;
    TRY(fold_fit_create(&t->training, pair_at(t->training.class_count, index), NULL, 0,
                        t->options->tolerance, task, &fit));
    return machine_fit(&fit.problem, t->options, &fit.verifier, &keeping, &t->machines[index]);
}

/* Platt's sigmoid must see values of rows that the machine was not trained on. */
static enum error_code calibrate_pair(void *context, int index, const struct task *task,
                                      struct arena *kept)
{
    struct trainer *t = context;
    const struct pair pair = pair_at(t->training.class_count, index);
    const struct vector given = t->training.problem.sample_weight;
    struct subset all;
    (void)kept;
    TRY(training_subset(&t->training, pair, NULL, 0, task->arena, &all));
    double *values = ARENA_NEW(task->arena, double, all.count),
           *weights = ARENA_NEW(task->arena, double, all.count);
    double *held_values = ARENA_NEW(task->arena, double, all.count);
    int *held = ARENA_NEW(task->arena, int, all.count);
    for (int fold = 0; fold < SVM_DEFAULT_FOLDS; fold++) {
        struct fold_fit fit;
        struct task untimed = *task;
        untimed.deadline = INFINITY;
        TRY(fold_fit_create(&t->training, pair, t->fold_of, fold, t->options->tolerance, task,
                            &fit));
        TRY(machine_fit(&fit.problem, t->options, &fit.verifier, task, &fit.machine));
        t->calibration_cut_short |= fit.machine.status == STATUS_TIME_LIMIT;
        const int count = rows_in_fold(all.count, all.rows, t->fold_of, fold, held);
        TRY(machine_decide(&fit.machine, &fit.verifier, count, held, &untimed, held_values));
        for (int k = 0, next = 0; k < all.count; k++)
            if (t->fold_of[all.rows[k]] == fold)
                values[k] = held_values[next++];
    }
    for (int k = 0; k < all.count; k++)
        weights[k] = given.size ? given.values[all.rows[k]] : 1;
    vector_scale(all.count, all.count / vector_total(all.count, weights), weights);
    const struct sigmoid sigmoid = sigmoid_fit(all.count, all.positives, values, weights);
    t->sigmoid_a[index] = sigmoid.a;
    t->sigmoid_b[index] = sigmoid.b;
    return ERR_NONE;
}

static enum error_code fit_all(struct trainer *t, const struct task *task, struct arena *cache)
{
    struct training *training = &t->training;
    const struct task caching = task_in(task, cache);
    const int pairs = pair_count(training->class_count);
    const bool calibrated = training->problem.probability;
    const double values = training_values_needed(training) + 1e4 * pairs;
    t->machines = ARENA_NEW(task->arena, struct machine, pairs);
    t->sigmoid_a = ARENA_NEW(task->arena, double, pairs);
    t->sigmoid_b = ARENA_NEW(task->arena, double, pairs);
    TRY(arena_status(task->arena));
    TRY(gram_share(&training->samples, values * (calibrated ? SVM_DEFAULT_FOLDS : 1), &caching));
    TRY(spread_pieces(task, pairs, 4 * values, fit_pair, t));
    if (!calibrated)
        return ERR_NONE;
    TRY(training_folds(training, SVM_DEFAULT_FOLDS, task->arena, &t->fold_of));
    return spread_pieces(task, pairs, 16 * values, calibrate_pair, t);
}

static enum error_code sum_up(const struct trainer *t, struct error *error,
                              struct svm_result *result)
{
    struct outcome *outcome = &result->outcome;
    outcome->status = t->calibration_cut_short ? STATUS_TIME_LIMIT : STATUS_OPTIMAL;
    result->solver = SVM_DECOMPOSITION;
    for (int m = 0; m < pair_count(t->training.class_count); m++) {
        const struct machine *machine = &t->machines[m];
        if (!machine->has_margin && machine->status == STATUS_OPTIMAL)
            return error_invalid(error, "/nu",
                                 "nu = %g allows too few rows inside the margin for classes that "
                                 "overlap this much, so there is no margin. Raise it.",
                                 t->training.problem.nu);
        outcome->status = machine->status > outcome->status ? machine->status : outcome->status;
        outcome->iterations =
            (int)smaller((double)outcome->iterations + (double)machine->iterations, INT_MAX);
        result->solver = machine->solver == SVM_INTERIOR_POINT ? machine->solver : result->solver;
        result->objective += machine->verdict.objective;
        result->violation = larger(machine->verdict.violation, result->violation);
    }
    return ERR_NONE;
}

/* Only if one class wins all of its pairs on all of their rows is it worth predicting to be sure.
 */
static enum error_code predicts_one_class(const struct trainer *t, const struct svm_model *model,
                                          const struct task *task, bool *only_one)
{
    const int classes = t->training.class_count;
    int *wins = ARENA_ZEROED(task->arena, int, (size_t)classes + 1);
    TRY(arena_status(task->arena));
    *only_one = false;
    for (int m = 0; m < pair_count(classes) && classes > 0; m++) {
        const struct pair pair = pair_at(classes, m);
        if (t->machines[m].constant_sign)
            *only_one |=
                ++wins[t->machines[m].constant_sign > 0 ? pair.first : pair.second] == classes - 1;
    }
    if (!*only_one || classes == 2)
        return ERR_NONE;
    const struct svm_predictor *predictor = NULL;
    struct svm_prediction prediction;
    TRY(svm_predictor_create(model, task->arena, &predictor));
    const enum error_code code =
        svm_predict(predictor, &t->training.problem.X, false, task, &prediction);
    for (int k = 0; k < t->training.count && code == ERR_NONE; k++)
        *only_one &=
            prediction.labels[t->training.rows[k]] == prediction.labels[t->training.rows[0]];
    *only_one &= code == ERR_NONE;
    return code == ERR_DEADLINE ? ERR_NONE : code;
}

static enum error_code add_warnings(const struct trainer *t, const struct task *task,
                                    struct svm_result *result)
{
    const struct training *training = &t->training;
    const struct svm_problem *problem = &training->problem;
    struct warnings *warnings = &result->outcome.warnings;
    bool only_one = false;
    if (!problem->scale && problem->kernel.kind != SVM_PRECOMPUTED)
        TRY(warn_of_uneven_columns(&problem->X, task->arena, warnings));
    TRY(predicts_one_class(t, &result->model, task, &only_one));
    if (only_one)
        warnings_add(warnings, task->arena,
                     "The model predicts one class for every training row. Raise C, set "
                     "\"class_weight\": \"balanced\", or use tune.");
    if (training->class_count < problem->class_count)
        warnings_add(warnings, task->arena,
                     "%d of the %d classes have no weight, and are left out of the model.",
                     problem->class_count - training->class_count, problem->class_count);
    if (training->class_count > 20 && training->class_count > training->count / 2)
        warnings_add(warnings, task->arena,
                     "Most rows have a label of their own. If the labels are quantities, set "
                     "\"type\": \"regression\".");
    if (result->outcome.status == STATUS_INACCURATE)
        warnings_add(warnings, task->arena,
                     "The optimality conditions hold only to %.2g. Set \"scale\": true, lower C, "
                     "or ask for a larger tolerance.",
                     result->violation);
    return arena_status(task->arena);
}

enum error_code svm_train(const struct svm_problem *problem, const struct svm_options *options,
                          const struct task *task, struct svm_result *result)
{
    struct trainer t = {.options = options};
    *result = (struct svm_result){0};
    TRY(training_create(problem, task, &t.training));
    if (options->solver == SVM_INTERIOR_POINT && !kernel_is_convex(&problem->kernel))
        return error_invalid(task->error, "/solver",
                             "This kernel is indefinite, and the interior point needs a convex "
                             "problem. Leave solver out.");
    if (problem->tune)
        TRY(tune(&t.training, options, task, result));
    struct arena cache = arena_child(task->arena);
    const enum error_code code = fit_all(&t, task, &cache);
    arena_free(&cache);
    TRY(code);
    TRY(sum_up(&t, task->error, result));
    TRY(model_assemble(&t.training, t.machines, task->arena, &result->model));
    TRY(add_warnings(&t, task, result));
    const int sigmoids = problem->probability ? pair_count(t.training.class_count) : 0;
    result->model.probability_a = (struct vector){sigmoids, t.sigmoid_a};
    result->model.probability_b = (struct vector){sigmoids, t.sigmoid_b};
    result->classes = t.training.classes;
    return ERR_NONE;
}
