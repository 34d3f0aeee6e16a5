#include "core/svm/checks.h"

#include "core/base/simd.h"

#include <math.h>
#include <stdio.h>

/* Bounds, weights, targets and kernel values stay within this, so that their products are finite.
 */
static const double LARGEST = 1e60;

static int row_number(const struct svm_problem *problem, int row)
{
    return problem->row_numbers ? problem->row_numbers[row] : row;
}

enum error_code check_C(double C, const char *pointer, struct error *error)
{
    if (C >= 1 / LARGEST && C <= LARGEST)
        return ERR_NONE;
    return error_invalid(error, pointer, "C is %g; give a number from %g to %g.", C, 1 / LARGEST,
                         LARGEST);
}

static enum error_code check_weights(const struct svm_problem *problem, struct vector weights,
                                     const char *name, struct error *error)
{
    for (int i = 0; i < weights.size; i++) {
        const double weight = weights.values[i];
        if (weight == 0 || (weight >= 1 / LARGEST && weight <= LARGEST))
            continue;
        char pointer[48];
        const bool by_row = name[0] == 's';
        (void)snprintf(pointer, sizeof pointer, by_row ? "/%s/%d" : "/%s", name,
                       by_row ? row_number(problem, i) : 0);
        return error_invalid(error, pointer,
                             "%s has an entry of %g; give zero, or a number from %g to %g.", name,
                             weight, 1 / LARGEST, LARGEST);
    }
    return ERR_NONE;
}

static enum error_code check_data(const struct svm_problem *problem, struct error *error)
{
    const struct matrix *X = &problem->X;
    if (X->rows < 1 || X->cols < 1)
        return error_invalid(error, "/X", "X is empty. Send one row of features for each sample.");
    if (problem->class_count > SVM_MOST_CLASSES)
        return error_invalid(
            error, "/y",
            "y has %d different labels, and the limit is %d. If they are quantities, "
            "set \"type\": \"regression\".",
            problem->class_count, SVM_MOST_CLASSES);
    if (problem->kernel.kind == SVM_PRECOMPUTED && X->rows != X->cols)
        return error_invalid(error, "/X",
                             "X is %d by %d, but a precomputed kernel needs the square matrix of "
                             "kernel values between the training rows.",
                             X->rows, X->cols);
    if (problem->sample_weight.size && problem->sample_weight.size != X->rows)
        return error_invalid(
            error, "/sample_weight",
            "sample_weight has %d entries but X has %d rows. Give one for each row.",
            problem->sample_weight.size, X->rows);
    for (int i = 0; i < X->rows && problem->type == SVM_REGRESSION; i++)
        if (fabs(problem->targets[i]) > LARGEST)
            return error_invalid(error, "/y", "y[%d] is %g. Scale the targets to sizes near one.",
                                 row_number(problem, i), problem->targets[i]);
    TRY(check_weights(problem, problem->sample_weight, "sample_weight", error));
    return check_weights(
        problem,
        (struct vector){problem->class_weight ? problem->class_count : 0, problem->class_weight},
        "class_weight", error);
}

enum error_code check_problem(const struct svm_problem *problem, struct error *error)
{
    TRY(check_data(problem, error));
    if (!(problem->nu >= 0 && problem->nu <= 1))
        return error_invalid(error, "/nu", "nu is %g; give a number above 0 and at most 1.",
                             problem->nu);
    if (!(problem->epsilon >= 0 && problem->epsilon <= LARGEST))
        return error_invalid(error, "/epsilon", "epsilon is %g; give a number from 0 to %g.",
                             problem->epsilon, LARGEST);
    if (problem->probability && problem->type != SVM_CLASSIFICATION)
        return error_invalid(error, "/probability",
                             "Only classification has probabilities. Leave probability out.");
    if (problem->tune && problem->type == SVM_ONE_CLASS)
        return error_invalid(error, "/tune",
                             "One class has no labels to score a search by. Leave tune out.");
    if (problem->scale && problem->kernel.kind == SVM_PRECOMPUTED)
        return error_invalid(error, "/scale",
                             "A precomputed kernel has no features to scale. Leave scale out.");
    return check_C(problem->C, "/C", error);
}

/* Each class of a pair must be able to hold nu times half of their weight. */
static enum error_code check_nu(const struct training *training, struct error *error)
{
    double lightest = INFINITY, heaviest = 0;
    for (int c = 0; c < training->class_count; c++) {
        const double weight =
            training_weight(training, training->class_start[c], training->class_start[c + 1]);
        lightest = smaller(weight, lightest);
        heaviest = larger(weight, heaviest);
    }
    const double most = 2 * lightest / (lightest + heaviest);
    if (training->problem.nu <= most * (1 + 1e-12))
        return ERR_NONE;
    return error_invalid(error, "/nu",
                         "nu is %g, but classes as unequal as these allow at most %.6g. Lower it.",
                         training->problem.nu, floor(most * 1e6) / 1e6);
}

enum error_code check_weighted_rows(const struct training *training, struct error *error)
{
    const struct svm_problem *problem = &training->problem;
    const char *weights = problem->sample_weight.size ? "/sample_weight" : "/class_weight";
    if (problem->type == SVM_CLASSIFICATION && problem->class_count < 2)
        return error_invalid(
            error, "/y",
            "Every label is the same, so there is nothing to tell apart. Send rows "
            "of two classes or more, or set \"type\": \"one_class\".");
    if (training->count == 0)
        return error_invalid(error, weights,
                             "Every row has weight zero. Give some a positive weight.");
    if (problem->type != SVM_CLASSIFICATION)
        return ERR_NONE;
    if (training->class_count < 2)
        return error_invalid(
            error, weights,
            "Only one class has any weight. Give weight to rows of two classes or more.");
    return check_nu(training, error);
}

static enum error_code check_symmetry(const struct matrix *K, struct error *error)
{
    for (int i = 0; i < K->rows; i++)
        for (int j = 0; j < i; j++) {
            const double value = matrix_at(K, i, j), mirror = matrix_at(K, j, i);
            const double size = fabs(value) + fabs(matrix_at(K, i, i)) + fabs(matrix_at(K, j, j));
            if (fabs(value - mirror) > 1e-5 * size || fabs(value) > LARGEST)
                return error_invalid(
                    error, "/X",
                    "A precomputed kernel must be symmetric and of moderate size, but "
                    "X[%d][%d] = %.9g and X[%d][%d] = %.9g.",
                    i, j, value, j, i, mirror);
        }
    return ERR_NONE;
}

enum error_code check_kernel_values(const struct samples *samples, const struct training *training,
                                    struct error *error)
{
    TRY(kernel_check(&samples->kernel, "", error));
    for (int k = 0; k < training->count; k++)
        if (!(fabs(samples_diagonal(samples, training->rows[k])) <= LARGEST &&
              samples->largest_norm < INFINITY))
            return error_invalid(error, "/X",
                                 "The kernel overflows on row %d. Scale the features to sizes near "
                                 "one, or lower gamma or degree.",
                                 row_number(&training->problem, training->rows[k]));
    return samples->kernel.kind == SVM_PRECOMPUTED ? check_symmetry(&samples->X, error) : ERR_NONE;
}
