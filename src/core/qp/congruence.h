/* Takes each semidefinite block S whose rows are in unlike units to DSD, for a diagonal D.
 *
 * Everything after this treats a block as a whole, the verifier included, so a row in large units
 * would hide the others. D has powers of two, which makes the new block exactly the same
 * constraint. It comes from the balance of balance.h over all the data, constants and objective
 * included, with d_i d_j as the scale of a block's entry (i, j). So the units that a problem came
 * in drop out. */
#pragma once

#include "core/qp/data.h"

/* Changes B and c and sets levels, or leaves the data alone if no block needs it. */
enum error_code qp_level_blocks(struct qp_data *data, const struct task *task);
