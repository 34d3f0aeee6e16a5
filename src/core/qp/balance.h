/* Units for the variables and rows in which a problem's entries are near one.
 *
 * They make the mean magnitude of the nonzeros one in every row and column (Sinkhorn and Knopp,
 * 1967). That balance is the minimum of a convex function of the logarithms, so it does not depend
 * on the units the problem came in, and a stray tiny entry has no more pull than any other. */
#pragma once

#include "core/linalg/matrix.h"

/* Beside the matrix, these take part as two more rows and one more column, each with a free unit.
 * They tie together what the matrix leaves unconnected. */
struct anchors {
    const double *root_curvature, *cost; /* for each column: sqrt(P_jj) and q_j */
    const double *demand;                /* for each row: its distance from holding at x = 0 */
};

/* Entry (i, j) becomes C_ij scales[cols + i] scales[j]. Every scale is a power of two. */
enum error_code qp_balance(const struct matrix *C, struct anchors anchors, struct arena *arena,
                           double *scales);

/* The power of two nearest to a positive value, within the range in which products stay finite. */
double nearest_power_of_two(double value);
