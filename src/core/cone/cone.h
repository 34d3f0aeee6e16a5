/* The product of a nonnegative orthant, second-order cones and semidefinite blocks, in that order:
 * everything that the interior-point loop needs to know about "s and z stay positive". */
#pragma once

#include "core/cone/hkm.h"
#include "core/cone/nt.h"
#include "core/cone/second_order.h"
#include "core/cone/semidefinite.h"

/* The cones beyond the orthant, all of which are called blocks. */
struct cone_shape {
    int second_order_count, semidefinite_count;
    const int *sizes, *orders;
    bool explicit_H; /* scale as in nt.h, for a back end that needs H; otherwise as in hkm.h */
};

/* The entries of all the blocks. */
int cone_shape_size(struct cone_shape shape);

/* One of the two scalings is NULL. */
struct semidefinite_block {
    int order, offset; /* from the first entry of the whole cone */
    struct nt *nt;
    struct hkm *hkm;
};

struct cone {
    int orthant;    /* entries in the orthant */
    int size;       /* entries in all */
    int weighed;    /* the entries at the end whose equations are multiplied by H^-1; see hkm.h */
    int degree;     /* s'z / degree is the barrier parameter */
    double *weight; /* H^-1 = z / s on the orthant */
    double *inverse_s, *inverse_z;
    struct second_order second_order;
    int semidefinite_count;
    struct semidefinite_block *semidefinite;
};

enum error_code cone_create(int orthant, struct cone_shape shape, const struct task *task,
                            struct cone *cone);

/* v = the identity, which is one on the orthant. */
void cone_set_identity(const struct cone *cone, double *v);

/* Moves each block of v along the identity until its least eigenvalue is at least margin. */
void cone_enter_blocks(const struct cone *cone, double margin, double *v);

/* These two compute the scaling at a point, for the calls below, and are false if it is not
 * interior. The first covers the blocks whose step limits may be too long, so it is called as soon
 * as the point is reached. */
bool cone_admit(struct cone *cone, struct cone_pair at);
bool cone_scale(struct cone *cone, struct cone_pair at);

/* The shift for which ds + H dz = -shift aims at s o z = target, with Mehrotra's second-order term.
 * Without a predictor, the target must be zero. On the weighed entries it is H^-1 times that. */
void cone_aim(const struct cone *cone, struct cone_pair at, const struct cone_pair *predictor,
              double target, double *shift);

/* Gondzio's corrector: the shift, changed so that the products s z that a trial step would leave
 * far from target come back towards it. Semidefinite blocks keep their shift. */
void cone_recentre(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                   struct step_lengths trial, double target, double *shift);

/* The longest steps that stay in the cone. Beyond one they need not be exact, and may be INFINITY.
 */
struct step_lengths cone_step_limits(const struct cone *cone, struct cone_pair at,
                                     struct cone_pair step);

/* s'z after a step. */
double cone_gap_after(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                      struct step_lengths lengths);

/* out = H v on the blocks that are not weighed; both start after the orthant. */
void cone_mul_H(const struct cone *cone, const double *v, double *out);

/* v = H^-1 v, where v holds just the weighed entries. */
void cone_weigh(const struct cone *cone, double *v);
