/* The inside of the conic back end's analysis. */
#pragma once

#include "core/kkt/conic.h"
#include "core/kkt/share.h"
#include "core/kkt/sparse.h"

struct planned_block {
    int first; /* its first row in B */
    struct share share;
    struct second_order_share second_order;
    const struct semidefinite_share *semidefinite;
    bool kept;
};

/* The inner system has the variables and then one for each kept cone. Its rows are the linear ones
 * and then, for each kept cone, that cone's and one more. */
struct kkt_conic_plan {
    struct conic_matrices given;
    int block_count;
    struct planned_block *blocks;
    int kept_count, kept_rows;

    /* NULL for the dense back end. Otherwise its matrices refer to an array of values, which has a
     * zero, the upper triangle of P with room for the shares, the constant entries of the rows,
     * and last, for each kept cone, its extra column and then its extra row. */
    const struct kkt_sparse_plan *sparse;
    const double *values; /* before any share is added */
    int triangle_end, constant_end, value_count;
};
