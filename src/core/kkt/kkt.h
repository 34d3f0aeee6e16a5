/* All that the interior-point loop knows of a problem's matrices:
 *
 *     K = [ P + D + rho I         C'       ]
 *         [       C        -(H + delta E)  ]
 *
 * D is diagonal and comes from the bounds. On the linear rows of C, which come first, H is diagonal
 * (zero on equalities) and E = I. On the rows of a cone block, H is the block's scaling, and E = I
 * if it is a second-order cone and otherwise zero.
 *
 * The cone's weighed rows, which come last, are multiplied by H^-1. So solve() gives them
 * y = H^-1 C x - v as it stands, and whatever error it makes shows on the variables.
 *
 * A back end lives in the task's arena, and none of its calls allocates. */
#pragma once

#include "core/base/task.h"
#include "core/cone/cone.h"

struct kkt_weights {
    /* D, then H on the linear rows. INFINITY pins that unknown: solve() gives it zero. */
    const double *diagonal;
    const struct cone *cone; /* its blocks hold the rest of H */
    double rho, delta;
};

struct kkt_products {
    double *Px, *Cx, *Cty;
};

struct kkt_ops {
    /* Exact products with x and y. */
    void (*multiply)(void *self, const double *x, const double *y, struct kkt_products out);
    /* ERR_PIVOT asks for larger rho and delta. A long factorisation polls the task. */
    enum error_code (*factor)(void *self, const struct kkt_weights *weights);
    /* v = K^-1 v. It may be approximate; kkt_refine() corrects it. */
    void (*solve)(void *self, double *v);
    /* Optional. Makes later factorisations more accurate; false if they cannot be. */
    bool (*sharpen)(void *self);
};

struct kkt {
    const struct kkt_ops *ops;
    void *self;
    int variables, rows;
    double solves_per_factor; /* the cost of factor() in calls of solve(), roughly */
};
