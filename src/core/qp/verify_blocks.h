/* The verifier's tests of the blocks. Vectors by row cover all the data's rows. */
#pragma once

#include "core/qp/verify.h"

/* In a block, a multiplier counts as the most that the diagonal, or z0, allows it to be. */
void qp_count_block_multipliers(const struct qp_data *data, double *z);

bool qp_block_multipliers_hold(const struct qp_verifier *verifier, const double *z);

struct block_verdict {
    double excess;    /* at most 1 to pass */
    double violation; /* the largest shortfall */
    double cost;      /* the most that the shortfalls may hide from the gap */
};

/* Completes the blocks' row_allowance from the spread blur. z may be NULL. */
struct block_verdict qp_judge_blocks(const struct qp_verifier *verifier, const double *x,
                                     const double *activity, const double *z);

/* The largest shortfall of -B ray, as a share of its block's terms. */
double qp_ray_shortfall(const struct qp_verifier *verifier, const double *x_units,
                        const double *ray);
