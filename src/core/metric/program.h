/* The problem in whitened coordinates, over positive semidefinite B.
 *
 * Weight on a separating direction costs nothing and, if large enough, satisfies every triplet
 * whose anchor and rival lie apart in it. Those directions and triplets are left out, which makes
 * the scatter C positive definite, so that the dual has an interior. */
#pragma once

#include "core/linalg/eigen.h"
#include "core/metric/scan.h"
#include "core/metric/whiten.h"

struct program {
    const struct points *points;
    int order;
    const double *Y;       /* the points, by rows */
    const double *scatter; /* the diagonal of C */
    const int *spot; /* the same for points that agree in the separating directions, or NULL */
    double least_separation; /* squared, between two spots */
    double push;
    struct eigen *eigen;
    double *square, *values, *differences; /* workspace */
};

enum error_code program_create(const struct points *points, const struct whitening *whitening,
                               double push, const struct task *task, struct program *program);

/* Writes y_anchor - y_rival and then y_anchor - y_target, each times scale. */
void program_differences(const struct program *program, struct triplet triplet, double scale,
                         double *out);

/* The lower bound from slopes in [0, 1] with this sum, whose gradient C - push * sum slope * G is
 * given as a square. Shrinking them all by theta <= 1 makes that semidefinite. */
double program_bound(const struct program *program, double slopes, const double *gradient);

/* F, rank by features and by columns, with F'F = A: B in the caller's coordinates, without its
 * eigenvalues up to floor, and with enough weight on the separating directions. */
enum error_code program_factor(const struct program *program, const struct whitening *whitening,
                               const double *B, double floor, struct arena *arena, double **F,
                               int *rank);
