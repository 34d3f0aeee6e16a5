/* Whether a symmetric P is convex, judged with P scaled to a unit diagonal. */
#pragma once

#include "core/qp/spectrum.h"

enum convexity {
    CONVEX,
    CONVEX_NEARLY_SINGULAR, /* noticed only in a large dense P */
    CONVEX_AS_PRINTED,      /* its negative eigenvalues are no worse than six digits cause */
};

/* Both give ERR_INVALID, with the likely cause, for anything worse. The second needs the first. */
enum error_code qp_check_diagonal(const struct matrix *P, struct error *error);
enum error_code qp_check_convexity(const struct matrix *P, struct known_order known,
                                   const struct task *task, enum convexity *convexity);
