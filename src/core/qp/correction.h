/* The small entries of a certificate carry the rounding of its large ones, which spoils the sums
 * that have only small terms. A correction changes each entry by the least share of itself that
 * mends them, and drops those that would change sign. */
#pragma once

#include "core/qp/auxiliary.h"

enum { QP_ROUNDS_PER_ATTEMPT = 3, QP_CORRECTION_ROUNDS = QP_ATTEMPTS * QP_ROUNDS_PER_ATTEMPT };

/* An inequality with this share of its terms to spare needs no correction. */
#define QP_SPARE 1e-3

struct qp_correction {
    const struct qp_data *cone; /* its linear rows, all through zero, hold for a certificate */
    const double *rough, *weight;
    double spare;
};

/* Goes on from the last round's v, or every few rounds starts anew with more of the small entries.
 */
enum error_code qp_correct(struct qp_correction c, int round, struct qp_effort effort, double *v);

/* The cone of the rows' multipliers whose sum G'z + A'y the bounds can balance. */
enum error_code qp_pose_balanced_sums(const struct qp_data *data, struct arena *arena,
                                      struct qp_data *cone);
