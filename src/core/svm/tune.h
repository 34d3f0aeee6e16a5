/* The cross-validated search over C and gamma. */
#pragma once

#include "core/svm/training.h"

/* Scores the problem's grid, and puts the best C and gamma into the training. */
enum error_code tune(struct training *training, const struct svm_options *options,
                     const struct task *task, struct svm_result *result);
