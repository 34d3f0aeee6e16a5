/* Coordinates in which the points have unit covariance, whatever the units of their features. */
#pragma once

#include "core/metric/points.h"

/* Directions without variance are dropped. Of the rank that remain, the first `separating` are
 * those in which no point differs from its targets. */
struct whitening {
    int rank, separating;
    /* A variation that was taken for none exceeds rounding, so no bound holds for the data as sent.
     */
    bool simplified;
    double noise;          /* the rounding error of a distance in the separating directions */
    const double *map;     /* features by rank, by columns: a point x becomes map' x */
    const double *scatter; /* sum (y_i - y_j)^2 over the targets, which is diagonal */
    const double *Y;       /* the points in these coordinates, by rows */
};

/* Finds rank and map, and refuses too many directions. It needs no targets. */
enum error_code whiten(const struct points *points, const struct task *task,
                       struct whitening *whitening);

/* Turns the map to the axes of the scatter, least first, and finds the rest. */
enum error_code whiten_turn(const struct points *points, const struct task *task,
                            struct whitening *whitening);

/* The distance between two points in the separating directions. */
double whitening_separation(const struct whitening *whitening, size_t i, size_t k);
