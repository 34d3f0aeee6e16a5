/* The objective over every triplet, with its gradient, without visiting the triplets.
 *
 * With u = 1 + D(i,j) - D(i,k), the hinge max(0, u) is rounded off over the band |u| < width / 2,
 * where its slope rises linearly from 0 to 1. Once an anchor's distances to other groups are
 * sorted, the triplets of one target that lie above the band or in it are two runs, and prefix sums
 * give all that is needed of them. */
#pragma once

#include "core/metric/points.h"
#include "core/metric/sweep.h"

struct triplet {
    int anchor, target, rival;
    float weight; /* how many triplets of the band it stands for */
    double u;
};

struct scan_request {
    const struct points *points;
    struct space space;
    const int *spot; /* triplets whose anchor and rival differ in this are left out; may be NULL */
    double push, width;
    int stride;       /* between anchors; sums are scaled up to all of them */
    int most_sampled; /* zero for the value alone */
};

struct scan {
    double value;
    double slopes;    /* summed over the triplets */
    double *gradient; /* of the value, as a full square; its room is the caller's */
    double in_band;
    int sampled;
    struct triplet *sample; /* of the band, evenly; room for most_sampled is the caller's */
};

enum error_code scan_triplets(const struct scan_request *request, const struct task *task,
                              struct scan *scan);

static inline double slope_at(double u, double width)
{
    return u <= -width / 2 ? 0 : u >= width / 2 ? 1 : u / width + 0.5;
}
