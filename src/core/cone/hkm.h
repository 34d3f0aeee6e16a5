/* A semidefinite block under the scaling of Helmberg, Rendl, Vanderbei and Wolkowicz (1996),
 * Kojima, Shindoh and Hara (1997) and Monteiro (1997):
 *
 *     H^-1 maps V to sym(Z V S^-1).
 *
 * Unlike that of nt.h it takes no eigendecomposition, and V's zeros save work. But H itself is not
 * at hand, so the block's Newton equation is written dz + H^-1 ds = -shift. */
#pragma once

#include "core/base/task.h"
#include "core/cone/pair.h"

struct hkm;

/* NULL if the arena refuses. No other call allocates. */
struct hkm *hkm_create(int order, const struct task *task);

/* An estimate of the least eigenvalue of v. */
double hkm_margin(struct hkm *cone, const double *v);

/* Computes the scaling for the calls below. False unless s and z are positive definite. */
bool hkm_scale(struct hkm *cone, struct cone_pair at);

/* shift = Z - target S^-1 + sym(dZ dS S^-1), without the last term if predictor is NULL. */
void hkm_aim(struct hkm *cone, struct cone_pair at, const struct cone_pair *predictor,
             double target, double *shift);

/* Shortens the limits to an estimate of the longest steps that stay in the cone. */
void hkm_limit_steps(struct hkm *cone, struct cone_pair at, struct cone_pair step,
                     struct step_lengths *limits);

/* out = H^-1 v; out may be v. */
void hkm_weigh(struct hkm *cone, const double *v, double *out);

/* Full matrices. */
const double *hkm_Z(const struct hkm *cone);
const double *hkm_inverse_S(const struct hkm *cone);
