/* Whole symmetric matrices of kernel values. */
#pragma once

#include "core/svm/basis.h"

/* The basis against itself, in its precision, with basis_padded(count) entries to a row. */
enum error_code gram_fill(const struct basis *basis, const struct task *task, void *out);

/* The kernel cache: the measure of every two samples, which all pairs of classes, folds and values
 * of gamma then look up. It is made only if that is cheaper than computing so many values afresh,
 * and if it fits in half of the memory that is free. */
enum error_code gram_share(struct samples *samples, double values_needed, const struct task *task);
