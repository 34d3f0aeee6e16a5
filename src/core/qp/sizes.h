/* The likely size of x and of the gradient in each part of a balanced problem. */
#pragma once

#include "core/qp/balance.h"

/* The vectors of a problem in the caller's units; the limits run by activity. */
struct qp_limits {
    const double *q, *lower, *upper;
    bool curved; /* there are blocks */
};

/* Powers of two. */
struct part_size {
    double x, gradient;
};

enum error_code qp_find_sizes(const struct balance *balance, struct qp_limits limits,
                              struct arena *arena, struct part_size **sizes);
