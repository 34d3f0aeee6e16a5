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

/* The order to use, if one is known; otherwise how many factorisations the choice will serve. */
struct ordering_request {
    const int *order;
    int factorisations;
};

/* Minimum degree, or nested dissection where it does better and its cost can be earned back.
 * graph is sparse, symmetric and without a diagonal. Its rows need not be sorted. */
enum error_code ordering_choose(const struct matrix *graph, struct ordering_request request,
                                const struct task *task, struct elimination *best);
