/* Sums over the multipliers that are not zero. */
#pragma once

#include "core/qp/data.h"

struct dual_sums {
    long double value;      /* h'z + b'y - lb'z_lb + ub'z_ub */
    double terms;           /* of the value, summed in magnitude */
    double complementarity; /* each multiplier times its constraint's distance from equality */
    bool signs_hold;        /* outside the blocks */
};

/* x and activity, which has an entry for each row, may be NULL if the complementarity is not
 * wanted. */
struct dual_sums qp_sum_duals(const struct qp_data *data, struct qp_multipliers multipliers,
                              const double *x, const double *activity);
