/* The problem in whitened coordinates, as a list of triplets:
 *
 *     minimise <C, B> + push * sum max(0, 1 - <G_t, B>)   over positive semidefinite B
 *
 * Weight on a separating direction costs nothing and, if large enough, satisfies every triplet
 * whose groups lie apart in it. Those directions and triplets are left out, which makes the scatter
 * C positive definite, so that the dual has an interior. */
#pragma once

#include "core/kkt/schur.h"
#include "core/metric/whiten.h"

struct program {
    struct triplet_list list;
    const double *scatter; /* C, packed */
    double push;
    double scale; /* of the differences: it makes the sum of all G_t a mean, of a size near one */
    double least_separation; /* squared, among the triplets left out; INFINITY if none is */
};

/* B = the sum of v v' over count vectors, each of the list's order. */
struct program_answer {
    int count;
    const double *vectors;
    double lower_bound;
};

enum error_code program_create(const struct points *points, const struct whitening *whitening,
                               double push, struct arena *arena, struct program *program);

/* F, rank by features and by columns, with F'F = A: the answer in the caller's coordinates, with
 * enough weight on the separating directions. */
enum error_code program_factor(const struct program *program, const struct program_answer *answer,
                               const struct points *points, const struct whitening *whitening,
                               struct arena *arena, double **F, int *rank);
