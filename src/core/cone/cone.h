/* The product of a nonnegative orthant and of semidefinite blocks, in that order: everything that
 * the interior-point loop needs to know about "s and z stay positive". */
#pragma once

#include "core/base/arena.h"
#include "core/cone/semidefinite.h"

/* The blocks beyond the orthant. */
struct cone_shape {
    int count;
    const int *orders;
};

struct cone_block {
    int offset; /* from the first entry after the orthant */
    struct semidefinite *semidefinite;
};

struct cone {
    int orthant;    /* entries in the orthant */
    int size;       /* entries in all */
    int degree;     /* s'z / degree is the barrier parameter */
    double *weight; /* H^-1 = z / s on the orthant */
    double *inverse_s, *inverse_z;
    int block_count;
    struct cone_block *blocks;
};

/* Slacks and their multipliers, or steps in them. */
struct cone_pair {
    double *s, *z;
};

struct step_lengths {
    double primal, dual;
};

enum error_code cone_create(int orthant, struct cone_shape shape, struct arena *arena,
                            struct cone *cone);

/* v = amount * identity on the blocks; v starts after the orthant. */
void cone_set_blocks(const struct cone *cone, double amount, double *v);

/* Moves each block of v along the identity until its least eigenvalue is at least margin. */
void cone_enter_blocks(const struct cone *cone, double margin, double *v);

/* Computes the scaling at a point, for the calls below. False if a block is not interior. */
bool cone_scale(struct cone *cone, struct cone_pair at);

/* The shift for which ds + H dz = -shift aims at s o z = target, with Mehrotra's second-order
 * term if predictor is not NULL. */
void cone_aim(const struct cone *cone, struct cone_pair at, const struct cone_pair *predictor,
              double target, double *shift);

/* Gondzio's corrector: the shift, changed so that the products s z that a trial step would leave
 * far from target come back towards it. Blocks keep their shift. */
void cone_recentre(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                   struct step_lengths trial, double target, double *shift);

/* The longest steps that stay in the cone, possibly INFINITY. */
struct step_lengths cone_step_limits(const struct cone *cone, struct cone_pair step);

/* s'z after a step. */
double cone_gap_after(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                      struct step_lengths lengths);

/* out = H v on the blocks; both start after the orthant. */
void cone_mul_blocks(const struct cone *cone, const double *v, double *out);
