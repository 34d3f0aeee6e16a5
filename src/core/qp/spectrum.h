/* Where the eigenvalues of a symmetric matrix lie once it is scaled to a unit diagonal. */
#pragma once

#include "core/base/task.h"
#include "core/linalg/matrix.h"

struct spectrum;

/* Some of the variables, in an order of elimination that is known to keep P's factor sparse. */
struct known_order {
    int count;
    const int *variables;
};

/* P's diagonal must be positive, except in rows that are wholly zero. */
enum error_code spectrum_create(const struct matrix *P, struct known_order known,
                                const struct task *task, struct spectrum **spectrum);

/* Whether every eigenvalue is above floor, by a Cholesky factorisation. */
enum error_code spectrum_is_above(struct spectrum *spectrum, double floor, bool *above);

/* Whether a cheaper factorisation in float32 shows that every eigenvalue is clearly positive.
 * For a dense P. */
enum error_code spectrum_is_plainly_positive(struct spectrum *spectrum, bool *positive);

/* The largest eigenvalue, from below, by the power method. */
double spectrum_largest(struct spectrum *spectrum);
