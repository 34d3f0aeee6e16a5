/* The pivots of an LDL' factorisation whose signs are known beforehand. */
#pragma once

#include "core/base/simd.h"

#include <math.h>

/* Arrays with an entry for each column. */
struct pivots {
    const double *least; /* the sign of the pivot, and the least magnitude it can truly have */
    double *d, *inverse;
};

static inline struct pivots pivots_from(struct pivots all, int first)
{
    return (struct pivots){all.least + first, all.d + first, all.inverse + first};
}

/* Records the pivot of column j and returns 1 if it had to be repaired. A pivot short of its least
 * magnitude is rounding noise, so it is raised well clear of that noise. An infinite pivot pins its
 * unknown: it is stored as zero, like its inverse, which empties the column. */
INLINED int pivot_accept(struct pivots pivots, int j, double value)
{
    const double least = pivots.least[j];
    const int repaired = !(value * least >= 0.1 * least * least);
    if (__builtin_expect(repaired, 0))
        value = copysign(1e3 * larger(fabs(value), fabs(least)), least);
    pivots.inverse[j] = 1 / value;
    pivots.d[j] = fabs(value) < INFINITY ? value : 0;
    return repaired;
}
