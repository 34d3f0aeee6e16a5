/* What every kind of cone works on. */
#pragma once

#include "core/base/simd.h"

/* Slacks and their multipliers, or steps in them. */
struct cone_pair {
    double *s, *z;
};

struct step_lengths {
    double primal, dual;
};

static inline struct cone_pair pair_from(struct cone_pair pair, int first)
{
    return (struct cone_pair){pair.s + first, pair.z + first};
}

/* Gondzio's corrector moves a product of s and z by this much, to bring it near the target. */
static inline double centring_move(double product, double target)
{
    const double low = 0.1 * target, high = 10 * target;
    return larger(clamp(product, low, high) - product, -high);
}
