/* Each block as one linear row, so that it is balanced and sized as a whole. */
#pragma once

#include "core/qp/data.h"

/* The rows of top and then, for each block, the norm of each of its columns in B, which has the
 * data's block rows on any of the variables. */
enum error_code qp_outline_rows(const struct qp_data *data, const struct matrix *top,
                                const struct matrix *B, struct arena *arena, struct matrix *out);

/* The limits of the blocks' rows in an outline, for a right-hand side c: its norm is room if c is
 * in the cone, and a demand if it plainly is not. lower and upper run over all the outline's rows.
 */
void qp_outline_limits(const struct qp_data *data, const struct matrix *outline, const double *c,
                       double *lower, double *upper);
