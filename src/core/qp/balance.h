/* Scales for the variables and rows that bring the entries of C and the diagonal of P near one.
 *
 * They make the mean magnitude of the nonzeros one in every row and column (Sinkhorn and Knopp,
 * 1967), with the roots of P's diagonal as one more row. That balance is the minimum of a convex
 * function of the logarithms, so it does not depend on the units that the problem came in, and a
 * stray tiny entry has no more pull than any other. */
#pragma once

#include "core/linalg/matrix.h"

/* Arrays "by activity" run over the variables and then the rows. */
struct balance {
    int n, m;
    /* By activity, and powers of two: C_ij becomes scales[n + i] C_ij scales[j]. */
    double *scales;
    double *curvature; /* P_jj scales[j]^2 */
    /* The parts of the problem that share no row and no entry of P. Each has a scale of its own
     * that the matrices leave open. */
    int parts;
    int *part; /* by activity */
};

enum error_code qp_balance(const struct matrix *P, const struct matrix *C, struct arena *arena,
                           struct balance *balance);

/* Stretches each variable's scale by a factor, and balances the rows anew. */
void qp_stretch(const struct matrix *C, const double *factors, struct balance *balance);

/* The power of two nearest to a positive value, within the range in which products stay finite. */
double nearest_power_of_two(double value);
