#include "core/svm/verify.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/svm/model.h"

#include <float.h>
#include <math.h>

/* Restores y'alpha = 0. The free multipliers take up the excess if they have room for it, so that
 * none leaves its bound; otherwise the heavier class shrinks. */
static void make_feasible(const struct svm_problem *problem, double *alpha)
{
    long double totals[2] = {0, 0};
    double room = 0;
    for (int i = 0; i < problem->X.rows; i++) {
        alpha[i] = clamp(alpha[i], 0, problem->C);
        totals[problem->labels[i]] += alpha[i];
        room += smaller(alpha[i], problem->C - alpha[i]);
    }
    const double excess = (double)(totals[1] - totals[0]);
    const int heavier = excess > 0;
    if (fabs(excess) < room) {
        for (int i = 0; i < problem->X.rows; i++)
            alpha[i] -=
                label_sign(problem, i) * excess / room * smaller(alpha[i], problem->C - alpha[i]);
    } else if (fabs(excess) > 4 * DBL_EPSILON * totals[heavier]) {
        for (int i = 0; i < problem->X.rows; i++)
            if (problem->labels[i] == heavier)
                alpha[i] *= (double)(totals[!heavier] / totals[heavier]);
    }
}

/* With f the decision values before the intercept, y_i - f_i is the intercept that puts row i on
 * the margin. A row whose y_i alpha_i can rise needs at least that, and one whose y_i alpha_i can
 * fall needs at most that; a free row needs both. */
static void find_intercept(const struct svm_problem *problem, const double *alpha, const double *f,
                           struct verdict *verdict)
{
    double least = -INFINITY;
    double most = INFINITY;
    double free_sum = 0;
    int free_count = 0;
    for (int i = 0; i < problem->X.rows; i++) {
        const double on_margin = label_sign(problem, i) - f[i];
        const bool above_zero = alpha[i] > 0;
        const bool below_C = alpha[i] < problem->C;
        if (problem->labels[i] ? below_C : above_zero)
            least = larger(least, on_margin);
        if (problem->labels[i] ? above_zero : below_C)
            most = smaller(most, on_margin);
        if (above_zero && below_C) {
            free_sum += on_margin;
            free_count++;
        }
    }
    verdict->intercept = free_count ? free_sum / free_count : (least + most) / 2;
    verdict->violation = larger(0, least - most);
}

static enum error_code examine(const struct svm_problem *problem, const double *alpha,
                               const struct task *task, struct verdict *verdict)
{
    struct svm_model model;
    const struct svm_predictor *predictor = NULL;
    struct svm_prediction prediction;
    TRY(model_create(problem, alpha, 0, task->arena, &model));
    TRY(svm_predictor_create(&model, task->arena, &predictor));
    TRY(svm_predict(predictor, &problem->X, task, &prediction));
    find_intercept(problem, alpha, prediction.decision_values, verdict);
    double squared_norm = 0; /* alpha'Q alpha, to which the intercept adds y'alpha = 0 */
    double hinges = 0;
    for (int i = 0; i < problem->X.rows; i++) {
        const double margin =
            label_sign(problem, i) * (prediction.decision_values[i] + verdict->intercept);
        squared_norm += alpha[i] * margin;
        hinges += larger(0, 1 - margin);
    }
    verdict->objective = squared_norm / 2 - vector_total(problem->X.rows, alpha);
    verdict->primal = fabs(squared_norm) / 2 + problem->C * hinges;
    return ERR_NONE;
}

enum error_code verifier_offer(struct verifier *verifier, double *alpha)
{
    struct arena scratch = arena_child(verifier->task.arena);
    const struct task in_scratch = task_in(&verifier->task, &scratch);
    struct verdict verdict;
    make_feasible(verifier->problem, alpha);
    const enum error_code code = examine(verifier->problem, alpha, &in_scratch, &verdict);
    arena_free(&scratch);
    TRY(code);
    const bool passes = verdict.violation <= verifier->tolerance;
    if (passes == verifier->passed ? verdict.primal < verifier->verdict.primal : passes) {
        vector_copy(verifier->problem->X.rows, alpha, verifier->alpha);
        verifier->verdict = verdict;
        verifier->passed = passes;
    }
    return ERR_NONE;
}

enum error_code verifier_create(const struct svm_problem *problem, double tolerance,
                                const struct task *task, struct verifier *verifier)
{
    /* At alpha = 0 every decision value is zero, one from either margin. */
    *verifier = (struct verifier){
        .problem = problem,
        .task = *task,
        .tolerance = tolerance,
        .alpha = ARENA_ZEROED(task->arena, double, problem->X.rows),
        .verdict = {.violation = 2, .primal = problem->C * problem->X.rows},
    };
    verifier->task.deadline = INFINITY;
    return arena_status(task->arena);
}
