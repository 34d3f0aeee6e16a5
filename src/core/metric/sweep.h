/* A pass over the distances from anchors to all points, a block of anchors at a time. */
#pragma once

#include "core/base/task.h"

/* D(i, k) = (x_i - x_k)'M(x_i - x_k) for the rows of X. M is symmetric, or NULL for the identity.
 */
struct space {
    int count, order;
    const double *X, *M;
    bool by_differences; /* slower, but precise for near points that are far from the origin */
};

/* The anchors are dealt into chunks that do not depend on the number of threads, and one thread
 * visits a chunk's anchors in order. */
int sweep_chunks(int anchors);

/* distances has an entry for every point and may be overwritten. lane is as in parallel_for(). */
typedef void anchor_visit(void *context, int chunk, int lane, int anchor, double *distances);

/* Visits every stride-th point. */
enum error_code sweep(struct space space, int stride, const struct task *task, anchor_visit *visit,
                      void *context);
