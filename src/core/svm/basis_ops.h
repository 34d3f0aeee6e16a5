/* The parts of basis.h that are compiled once for each precision. */
#pragma once

#include "core/svm/basis.h"

struct basis_ops {
    enum error_code (*pack_points)(const struct samples *samples, struct arena *arena,
                                   struct packed *points);
    enum error_code (*pack_probes)(const struct samples *samples, struct arena *arena,
                                   struct packed *probes);
    void (*evaluate)(const struct basis *basis, const struct packed *probes, struct block block);
    void (*accumulate)(struct block block, const double *coefficients, double *sums);
};

extern const struct basis_ops basis_float32, basis_float64;

static inline bool is_looked_up(const struct samples *samples, enum precision precision)
{
    return samples->layout == LAYOUT_GIVEN || (samples->shared && precision == FLOAT32);
}

/* Takes from differences those squared distances of a float64 block that |x|^2 + |z|^2 - 2 x'z has
 * lost to cancellation: those of neighbours far from the centre. */
void mend_distances(const struct basis *basis, const struct packed *probes, struct block block);
