/* A semidefinite block under the scaling of Nesterov and Todd: W z = W^-T s = lambda, and H = W'W.
 */
#pragma once

#include "core/base/arena.h"

struct nt;

/* NULL if the arena refuses. No other call allocates. */
struct nt *nt_create(int order, struct arena *arena);

/* The least eigenvalue of v. */
double nt_margin(struct nt *cone, const double *v);

/* Computes W and lambda for the calls below. False unless s and z are positive definite. */
bool nt_scale(struct nt *cone, const double *s, const double *z);

/* The shift for which ds + H dz = -shift aims at s o z = target * I:
 *
 *     shift = W' (lambda \ (lambda o lambda + (W^-T ds) o (W dz) - target * I))
 *
 * ds and dz are the predictor's steps, or both NULL to leave their term out. */
void nt_aim(struct nt *cone, const double *ds, const double *dz, double target, double *shift);

/* The largest alpha, possibly INFINITY, that keeps s + alpha ds in the cone; likewise for z. */
double nt_primal_limit(struct nt *cone, const double *ds);
double nt_dual_limit(struct nt *cone, const double *dz);

/* out = H v */
void nt_mul_H(struct nt *cone, const double *v, double *out);

/* out = W^-T v and out = W^-1 v; out may be v. */
void nt_scale_primal(struct nt *cone, const double *v, double *out);
void nt_unscale_dual(struct nt *cone, const double *v, double *out);

/* The matrix F, by columns, for which W^-T maps V to F V F'. */
const double *nt_primal_factor(const struct nt *cone);
