/* Coordinates in which the points have unit covariance, whatever the units of their features. */
#pragma once

#include "core/metric/points.h"

/* Directions without variance are dropped. Of the rank that remain, the first `separating` are
 * those in which no point differs from its targets. */
struct whitening {
    int rank, separating;
    const double *map; /* features by rank, by columns: a point x becomes map' x */
    const double
        *scatter;    /* sum (y_i - y_j)^2 over the targets for each direction; it is diagonal */
    const double *Y; /* the points in these coordinates, by rows */
};

enum error_code whiten(const struct points *points, const struct task *task,
                       struct whitening *whitening);
