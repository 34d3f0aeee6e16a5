/* The frame that takes each semidefinite block S whose rows seem to be in unlike units to DSD, for
 * a diagonal D.
 *
 * D has powers of two, so the new block is exactly the same constraint. It comes from the balance
 * of balance.h over all the data, constants and objective included, with d_i d_j as the scale of a
 * block's entry (i, j). The units that a problem came in then drop out. But a tiny margin or a
 * speck of rounding looks like a small unit, so the new rows may be the worse ones. */
#pragma once

#include "core/qp/frame.h"

/* NULL if no block needs it. */
enum error_code qp_find_congruence(const struct qp_data *data, const struct task *task,
                                   const struct qp_frame **frame);
