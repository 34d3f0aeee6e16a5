/* A run of second-order cones, each the vectors v = (v0, v1) with v0 >= |v1|, under the scaling of
 * Nesterov and Todd (1998). Every function takes the vectors of all the cones, end to end.
 *
 * A cone's W is symmetric, with W z = W^-1 s, and H = W W. With u a unit vector, W stretches
 * (1, u) by scale * stretch, (1, -u) by scale / stretch, and whatever is across them by scale. */
#pragma once

#include "core/base/arena.h"
#include "core/cone/pair.h"

struct second_order_scaling {
    double scale, stretch;
    double determinant; /* of W z */
};

struct second_order {
    int count, size;
    const int *sizes;
    struct second_order_scaling *scalings;
    double *u;      /* each cone's, after one unused entry */
    double *lambda; /* W z */
    double *work;
};

enum error_code second_order_create(int count, const int *sizes, struct arena *arena,
                                    struct second_order *cones);

/* v += amount * (1, 0) */
void second_order_add_identity(const struct second_order *cones, double amount, double *v);

/* Raises each v0 until v0 - |v1| is at least margin, and a good share of |v1|. */
void second_order_enter(const struct second_order *cones, double margin, double *v);

/* These do for the cones what their namesakes in cone.h do. */
bool second_order_scale(const struct second_order *cones, struct cone_pair at);
void second_order_aim(const struct second_order *cones, struct cone_pair at,
                      const struct cone_pair *predictor, double target, double *shift);
void second_order_recentre(const struct second_order *cones, struct cone_pair step,
                           struct step_lengths trial, double target, double *shift);
void second_order_limit_steps(const struct second_order *cones, struct cone_pair at,
                              struct cone_pair step, struct step_lengths *limits);

/* out = H v, and out = (H + delta I)^-1 v; out may be v. */
void second_order_mul_H(const struct second_order *cones, const double *v, double *out);
void second_order_weigh(const struct second_order *cones, double delta, const double *v,
                        double *out);

/* The eigenvalues of a matrix that shares its eigenvectors with W. */
struct spectral_factors {
    double along, against, across; /* (1, u), (1, -u) and the rest */
};

/* Those of (H + delta I)^-1. */
static inline struct spectral_factors second_order_weights(struct second_order_scaling W,
                                                           double delta)
{
    const double across = W.scale * W.scale, ratio = W.stretch * W.stretch;
    return (struct spectral_factors){1 / (across * ratio + delta), ratio / (across + delta * ratio),
                                     1 / (across + delta)};
}
