/* The dual of a linear cone program, for when it has far fewer variables.
 *
 * Modelling tools give a matrix variable one variable for each entry, which would make the Schur
 * complement as large as the block's Hessian. Each such variable, a pivot, lies in just one row of
 * the blocks. So its dual equation gives that row's multiplier, and what remains is
 *
 *     minimise the limits times the multipliers, over those of the other rows and of the bounds,
 *     subject to   the blocks' multipliers in their cones, and the other variables' dual equations.
 */
#pragma once

#include "core/qp/verify.h"

/* For each variable, the row of B whose pivot it is, or -1. NULL if the dual is no better. */
enum error_code qp_find_pivots(const struct qp_data *data, struct arena *arena, int **pivot_row);

struct qp_dual {
    struct qp_data data;
    double constant; /* of its objective */
    const int *pivot_row;
    const int *own; /* for each multiplier, as they lie in memory: its variable here, or -1 */
    const double *halving; /* for each row of B: a half off a diagonal, else one */
};

enum error_code qp_dualise(const struct qp_data *data, const int *pivot_row, struct arena *arena,
                           struct qp_dual *dual);

/* The primal answer that an answer to the dual stands for; slack is that of the dual's blocks. */
void qp_undualise(const struct qp_data *data, const struct qp_dual *dual,
                  const struct qp_answer *from, const double *slack, struct qp_answer *answer);
