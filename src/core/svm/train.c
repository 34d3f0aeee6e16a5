#include "core/svm/interior.h"
#include "core/svm/kernel.h"
#include "core/svm/model.h"

#include <math.h>

/* The kernel matrix grows with the square of the rows, and each iteration with their cube. */
enum { MOST_ROWS = 10000 };
static const double LARGEST_C = 1e100;

static double entry_variance(const struct matrix *X)
{
    const double entries = (double)X->rows * X->cols;
    const size_t stored = matrix_stored(X);
    const double origin = (double)stored < entries ? 0 : X->values[0];
    double mean = 0;
    for (size_t k = 0; k < stored; k++)
        mean += X->values[k] - origin;
    mean = origin + mean / entries;
    double sum = (entries - (double)stored) * mean * mean;
    for (size_t k = 0; k < stored; k++)
        sum += (X->values[k] - mean) * (X->values[k] - mean);
    return sum / entries;
}

static enum error_code resolve_gamma(struct svm_problem *problem, struct error *error)
{
    if (problem->gamma_rule == SVM_GAMMA_GIVEN)
        return ERR_NONE;
    problem->kernel.gamma = 1.0 / problem->X.cols;
    if (problem->gamma_rule == SVM_GAMMA_AUTO)
        return ERR_NONE;
    const double variance = entry_variance(&problem->X);
    problem->kernel.gamma = variance == 0 ? 1 : problem->kernel.gamma / variance;
    if (isnormal(problem->kernel.gamma))
        return ERR_NONE;
    return error_invalid(error, "/X",
                         "The variance of X is beyond float64. Scale the features to sizes near "
                         "one.");
}

static enum error_code check_data(const struct svm_problem *problem, struct error *error)
{
    if (problem->X.rows < 1 || problem->X.cols < 1)
        return error_invalid(error, "/X", "X is empty. Send one row of features for each label.");
    if (problem->class_count < 2)
        return error_invalid(error, "/y",
                             "Every label is the same, so there is nothing to tell apart. Send "
                             "rows of two classes.");
    if (problem->class_count > 2)
        return error_invalid(error, "/y",
                             "y has %d classes, and two are supported. Train one model for each "
                             "class against the rest.",
                             problem->class_count);
    if (problem->X.rows > MOST_ROWS)
        return error_invalid(error, "/X", "X has %d rows, and the limit is %d. Train on a sample.",
                             problem->X.rows, MOST_ROWS);
    return ERR_NONE;
}

static enum error_code check_parameters(const struct svm_problem *problem, struct error *error)
{
    const struct svm_kernel *kernel = &problem->kernel;
    if (!(problem->C >= 1 / LARGEST_C && problem->C <= LARGEST_C))
        return error_invalid(error, "/C", "C is %g; give a number from %g to %g.", problem->C,
                             1 / LARGEST_C, LARGEST_C);
    if (kernel->kind == SVM_POLY && kernel->degree > 1 && kernel->coef0 < 0)
        return error_invalid(error, "/coef0",
                             "A negative coef0 makes the polynomial kernel indefinite and the "
                             "problem not convex. Give zero or more.");
    return kernel_check(kernel, "", error);
}

enum error_code svm_train(const struct svm_problem *problem, const struct svm_options *options,
                          const struct task *task, struct svm_result *result)
{
    struct svm_problem resolved = *problem;
    struct verifier verifier;
    *result = (struct svm_result){0};
    TRY(check_data(&resolved, task->error));
    TRY(resolve_gamma(&resolved, task->error));
    TRY(check_parameters(&resolved, task->error));
    TRY(verifier_create(&resolved, options->tolerance, task, &verifier));
    TRY(interior_solve(&verifier, options->max_iterations, task, &result->outcome));
    if (verifier.passed)
        result->outcome.status = STATUS_OPTIMAL;
    if (result->outcome.status == STATUS_INACCURATE)
        warnings_add(&result->outcome.warnings, task->arena,
                     "The optimality conditions hold only to %.2g. Scale the features to sizes "
                     "near one, lower C, or ask for a larger tolerance.",
                     verifier.verdict.violation);
    result->objective = verifier.verdict.objective;
    result->violation = verifier.verdict.violation;
    return model_create(&resolved, verifier.alpha, verifier.verdict.intercept, task->arena,
                        &result->model);
}
