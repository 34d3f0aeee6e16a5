/* From multipliers to a model. */
#pragma once

#include "core/svm/svm.h"

/* The rows with a positive alpha become the support vectors, stored as X is. */
enum error_code model_create(const struct svm_problem *problem, const double *alpha,
                             double intercept, struct arena *arena, struct svm_model *model);

/* y_i */
static inline double label_sign(const struct svm_problem *problem, int i)
{
    return problem->labels[i] ? 1 : -1;
}
