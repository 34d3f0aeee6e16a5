#include "core/svm/grid.h"

#include "core/base/simd.h"
#include "core/svm/checks.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_VALUES = 50, MOST_FOLDS = 50 };

static const double DEFAULT_C[] = {0.1, 1, 10, 100};
static const double DEFAULT_GAMMA_FACTORS[] = {1, 0.25, 4, 1.0 / 16}; /* the likeliest first */

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static enum error_code check_grid(const struct training *training, struct vector C,
                                  struct vector gamma, bool uses_C, bool uses_gamma,
                                  struct error *error)
{
    const struct svm_grid *grid = training->problem.tune;
    if (grid->folds < 2 || grid->folds > smaller_int(MOST_FOLDS, training->count))
        return error_invalid(
            error, "/tune/folds",
            "There are %d folds for %d rows; give from 2 to %d, and no more than rows.",
            grid->folds, training->count, MOST_FOLDS);
    if (larger_int(C.size, gamma.size) > MOST_VALUES ||
        (double)gamma.size * grid->folds * pair_count(training->class_count) > INT_MAX)
        return error_invalid(error, "/tune",
                             "The grid is too large. Give at most %d values each of C and gamma.",
                             MOST_VALUES);
    if ((!uses_C && grid->C.size) || (!uses_gamma && grid->gamma.size))
        return error_invalid(
            error, !uses_C && grid->C.size ? "/tune/C" : "/tune/gamma",
            "This parameter has no effect on this kind of machine. Leave it out of tune.");
    for (int c = 0; c < C.size; c++)
        TRY(check_C(C.values[c], "/tune/C", error));
    for (int g = 0; g < gamma.size; g++) {
        struct samples samples = training->samples;
        samples.kernel.gamma = gamma.values[g];
        TRY(kernel_check(&samples.kernel, "/tune", error));
        TRY(check_kernel_values(&samples, training, error));
    }
    return ERR_NONE;
}

enum error_code grid_choose(const struct training *training, const struct task *task,
                            struct vector *chosen_C, struct vector *chosen_gamma)
{
    enum { DEFAULTS = sizeof DEFAULT_C / sizeof *DEFAULT_C };
    const struct svm_problem *problem = &training->problem;
    const struct svm_grid *grid = problem->tune;
    const bool uses_C = problem->type == SVM_REGRESSION || problem->nu == 0;
    const bool uses_gamma =
        problem->kernel.kind != SVM_LINEAR && problem->kernel.kind != SVM_PRECOMPUTED;
    const struct vector C = grid->C.size ? grid->C
                            : uses_C     ? (struct vector){DEFAULTS, DEFAULT_C}
                                         : (struct vector){1, &problem->C};
    double *sorted = ARENA_COPY(task->arena, double, C.values, C.size);
    double *gammas = ARENA_NEW(task->arena, double, DEFAULTS);
    TRY(arena_status(task->arena));
    for (int k = 0; C.values == DEFAULT_C && grid->C_unit > 0 && k < C.size; k++)
        sorted[k] *= grid->C_unit;
    qsort(sorted, C.size, sizeof *sorted, by_size);
    for (int g = 0; g < DEFAULTS; g++)
        gammas[g] = DEFAULT_GAMMA_FACTORS[g] * problem->kernel.gamma;
    *chosen_C = (struct vector){C.size, sorted};
    *chosen_gamma =
        grid->gamma.size ? grid->gamma : (struct vector){uses_gamma ? DEFAULTS : 1, gammas};
    return check_grid(training, *chosen_C, *chosen_gamma, uses_C, uses_gamma, task->error);
}
