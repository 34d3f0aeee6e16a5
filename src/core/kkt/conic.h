/* The back end for constraints with cone blocks. It turns K into a system with linear rows alone,
 * which the dense or the sparse back end factors.
 *
 * A block is folded into P as its share B' H^-1 B, unless it is a second-order cone with too many
 * variables for that. Such a cone keeps its rows, with a multiple of the identity for H. What H has
 * beyond that along (1, u) is one more variable, and what H^-1 has along (1, -u) is one more row,
 * so that the system stays sparse and no term is subtracted. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/linalg/matrix.h"

/* C has the linear rows and B those of the blocks. P holds both triangles. */
struct conic_matrices {
    struct matrix P, C, B;
    struct cone_shape shape;
};

/* The analysis, which any number of back ends may share. */
struct kkt_conic_plan;

/* The matrices' arrays must outlive the plan. */
enum error_code kkt_conic_analyse(const struct conic_matrices *matrices, const struct task *task,
                                  const struct kkt_conic_plan **out);

enum error_code kkt_conic_create(const struct kkt_conic_plan *plan, const struct task *task,
                                 struct kkt *kkt);
