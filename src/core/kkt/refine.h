/* Corrects a solve against K without its regularisation, by generalised conjugate residuals
 * (Eisenstat, Elman and Schultz, 1983) with the factorisation as the preconditioner. Unlike plain
 * refinement, it needs one step for each direction that the factor gets badly wrong. */
#pragma once

#include "core/kkt/kkt.h"

struct kkt_refiner;

/* The errors in K u = rhs that are good enough, on the variables and on the rows. */
struct kkt_tolerance {
    double dual, primal;
};

struct kkt_refinement {
    int steps;
    double error; /* as a multiple of the tolerance */
};

enum error_code kkt_refiner_create(const struct kkt *kkt, struct arena *arena,
                                   struct kkt_refiner **refiner);

/* Improves u, and leaves its products in products. */
struct kkt_refinement kkt_refine(struct kkt_refiner *refiner, const struct kkt_weights *weights,
                                 const double *rhs, struct kkt_tolerance tolerance, double *u,
                                 struct kkt_products products);
