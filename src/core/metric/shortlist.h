/* The triplets that a margin step treats exactly: the band, and what earlier scans found near the
 * margin. Without that memory, steps would keep running into the same triplets. */
#pragma once

#include "core/metric/program.h"

struct shortlist {
    int count, capacity;
    struct triplet *triplets; /* with room for capacity and one scan's sample */
};

/* Adds a scan's sample. Then it measures u at B, and keeps the band there and as many more as fit:
 * first those that change sides between B and other, and then those nearest to doing so. */
void shortlist_update(struct shortlist *list, const struct scan *scan,
                      const struct program *program, const double *B, double width,
                      const double *other);
