/* The back end for metric learning: P = 0, and the rows of C are one semidefinite block whose
 * columns are the matrices G_t = u u' - v v' of triplets, where u and v are differences of points.
 * The columns are never formed. */
#pragma once

#include "core/kkt/kkt.h"

/* Triplets come in runs that share v. Run r is the triplets start[r] .. start[r + 1], with
 * v = difference near[r], and triplet t has u = difference far[t]. */
struct triplet_list {
    int order; /* the length of a difference */
    int pairs, runs;
    const double *differences; /* one row for each pair */
    const int *near, *start, *far;
};

static inline int triplet_count(const struct triplet_list *list)
{
    return list->start[list->runs];
}

/* The list's arrays and the task must outlive the back end. */
enum error_code kkt_schur_create(const struct triplet_list *list, const struct task *task,
                                 struct kkt *kkt);
