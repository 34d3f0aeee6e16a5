/* The same constraints, with each block's rows brought to one size by a map that keeps its cone.
 *
 * Balancing scales a block as a whole, but its rows may have units of their own. In a semidefinite
 * block, S becomes DSD for a diagonal D. Modelling tools write a b >= |w|^2 as the second-order
 * cone (a + b, a - b, 2w), often with a = 1 and b in squared dollars; there a becomes k a, and b
 * becomes b / k. The sizes are read off a point, or in congruence.h off the data. */
#pragma once

#include "core/qp/data.h"

struct qp_frame {
    /* For each row of B, a power of two: d_i d_j in a semidefinite block. A second-order cone has k
     * on its first row, 1 / k on its axis, and ones elsewhere. */
    double *factors;
    int *axis;      /* for each block; zero if it is semidefinite */
    bool *constant; /* for each block: the smaller of a and b has no variable */
};

/* A second-order cone's v0 + v_axis and v0 - v_axis, each summed from the data so that what cancels
 * there leaves no rounding. */
struct qp_flanks {
    int axis; /* the largest row after the first; zero if there is none */
    double value[2];
    double constant[2], spread[2]; /* |c0 +- c_axis| and |B0 +- B_axis| sizes */
};

/* slack is the block's own part of c - Bx, and sizes has a magnitude for each variable. */
struct qp_flanks qp_find_flanks(const struct qp_data *data, struct qp_block block,
                                const double *slack, const double *x, const double *sizes);

/* Replaces the sizes of a semidefinite block's entries by the factors d_i d_j that raise each on
 * the diagonal to about the largest. A row without one is raised by its other entries. d has room
 * for the order. */
void qp_level_rows(int order, double *d, double *entries);

/* One with no axis, and factors that are yet to be set. A lack of memory shows in arena_status().
 */
struct qp_frame qp_frame_create(const struct qp_data *data, struct arena *arena);

/* The frame that suits x, or NULL if it is much the same as last, which may be NULL for none. */
enum error_code qp_find_frame(const struct qp_data *data, const double *x,
                              const struct qp_frame *last, struct arena *arena,
                              const struct qp_frame **frame);

enum error_code qp_enter_frame(const struct qp_frame *frame, struct arena *arena,
                               struct qp_data *data);

/* Moves the blocks' multipliers, within the frame, to where leaving it loses no digit. */
void qp_round_for_leaving(const struct qp_data *data, const struct qp_frame *frame, double *z);

/* Takes the blocks' multipliers from the frame to the rows as they were. */
void qp_leave_frame(const struct qp_data *data, const struct qp_frame *frame, double *z);
