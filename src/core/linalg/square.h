/* Traces and products of dense matrices of any size, stored by columns. */
#pragma once

#include "core/base/task.h"

double square_trace(int order, const double *M);

/* out = left right', where both have order rows and depth columns. Without a task, it stays on this
 * thread. */
void square_product(int order, int depth, const double *left, const double *right,
                    const struct task *task, double *out);
