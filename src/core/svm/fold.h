/* A fit on all but one fold of a pair's rows, for cross-validation. */
#pragma once

#include "core/svm/machine.h"
#include "core/svm/training.h"

struct fold_fit {
    struct svm_problem problem;
    struct dual dual;
    struct verifier verifier;
    struct machine machine;
};

/* fold_of may be NULL for a fit on all of the pair's rows, which is checked in float64. The struct
 * must not move afterwards. */
enum error_code fold_fit_create(const struct training *training, struct pair pair,
                                const int *fold_of, int held_out, double tolerance,
                                const struct task *task, struct fold_fit *fit);

/* Raises C, keeping the solution so far as the next start. */
void fold_fit_raise_C(struct fold_fit *fit, double C);

/* Lists those of count rows that are in a fold, and returns how many. */
int rows_in_fold(int count, const int *rows, const int *fold_of, int fold, int *out);
