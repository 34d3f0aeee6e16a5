/* Whether a symmetric P is convex, judged with P scaled to a unit diagonal. */
#pragma once

#include "core/qp/qp.h"

enum convexity {
    CONVEX,
    CONVEX_AS_PRINTED, /* its negative eigenvalues are no worse than six digits cause */
};

/* ERR_INVALID, with the eigenvalue and the likely cause, for anything worse. */
enum error_code qp_check_convexity(const struct matrix *P, const struct task *task,
                                   enum convexity *convexity);
