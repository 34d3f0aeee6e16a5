/* The cone of positive semidefinite matrices of one order k.
 *
 * A matrix is a vector of k(k+1)/2 entries: its lower triangle by columns, with the entries off the
 * diagonal times sqrt(2), so that inner products carry over. W is the Nesterov-Todd scaling,
 * W z = W^-T s = lambda, and H = W'W. */
#pragma once

#include "core/base/arena.h"

struct semidefinite;

static inline int semidefinite_size(int order)
{
    return (int)((size_t)order * (order + 1) / 2);
}

/* Between a vector and a full matrix. Packing reads the lower triangle; unpacking writes both. */
void semidefinite_pack(int order, const double *M, double *v);
void semidefinite_unpack(int order, const double *v, double *M);

/* NULL if the arena refuses. No other call allocates. */
struct semidefinite *semidefinite_create(int order, struct arena *arena);

/* The least eigenvalue of v. */
double semidefinite_margin(struct semidefinite *cone, const double *v);

/* v += amount * I */
void semidefinite_add_identity(const struct semidefinite *cone, double amount, double *v);

/* Computes W and lambda for the calls below. False unless s and z are positive definite. */
bool semidefinite_scale(struct semidefinite *cone, const double *s, const double *z);

/* The shift for which ds + H dz = -shift aims at s o z = target * I:
 *
 *     shift = W' (lambda \ (lambda o lambda + (W^-T ds) o (W dz) - target * I))
 *
 * ds and dz are the predictor's steps, or both NULL to leave their term out. */
void semidefinite_aim(struct semidefinite *cone, const double *ds, const double *dz, double target,
                      double *shift);

/* The largest alpha, possibly INFINITY, that keeps s + alpha ds in the cone; likewise for z. */
double semidefinite_primal_limit(struct semidefinite *cone, const double *ds);
double semidefinite_dual_limit(struct semidefinite *cone, const double *dz);

/* out = H v */
void semidefinite_mul_H(struct semidefinite *cone, const double *v, double *out);

/* out = W^-T v and out = W^-1 v; out may be v. */
void semidefinite_scale_primal(struct semidefinite *cone, const double *v, double *out);
void semidefinite_unscale_dual(struct semidefinite *cone, const double *v, double *out);

/* The matrix F, by columns, for which W^-T maps V to F V F'. */
const double *semidefinite_primal_factor(const struct semidefinite *cone);
