/* Orders of elimination that keep a sparse symmetric factor sparse. */
#pragma once

#include "core/base/task.h"
#include "core/linalg/matrix.h"

/* Column k of the factor is column order[k] of the matrix; place is the inverse. */
struct elimination {
    int *order, *place;
    int *parent; /* in the elimination tree; -1 at a root */
    int *count;  /* entries below the diagonal */
    double flops;
};

/* Minimum degree, or nested dissection where its cost can be earned back over so many
 * factorisations and it does better. graph is symmetric and has no diagonal; its rows need not be
 * sorted, and its values are not read. */
enum error_code ordering_choose(const struct matrix *graph, int factorisations,
                                const struct task *task, struct elimination *best);
