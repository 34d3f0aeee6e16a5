/* The back end for a list of triplets: P = 0, and the rows of C are one semidefinite block. Its
 * columns are the matrices G_t = u u' - v v', and last one more that is given in full. */
#pragma once

#include "core/kkt/kkt.h"

struct triplet_columns {
    int order, count;
    const double *differences; /* u and then v for each triplet */
    const double *last;        /* packed */
};

/* The arrays and the task must outlive the back end. */
enum error_code kkt_schur_create(struct triplet_columns columns, const struct task *task,
                                 struct kkt *kkt);
