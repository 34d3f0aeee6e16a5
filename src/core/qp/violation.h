/* The program whose solution is a feasible point, or whose multipliers prove that there is none. */
#pragma once

#include "core/qp/data.h"

/*     minimise t   subject to   each row holding to within t * weight,  lb <= x <= ub,  t >= 0
 *
 * Its variables are x and then t. Its rows are those of G, of A and of -A, and the blocks. A row of
 * infinite weight is not held at all. */
enum error_code qp_pose_least_violation(const struct qp_data *data, const double *weight,
                                        struct arena *arena, struct qp_data *program);
