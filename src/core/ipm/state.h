/* What the files of the interior-point method share. Nothing outside ipm/ includes this.
 *
 * The activities are v = (x, Cx). Each finite limit of one that is no equality is a side,
 *
 *     sign * v[index] + s = limit,   s > 0,   with a multiplier z > 0,
 *
 * and the sides make up the cone's orthant. Arrays "by activity" have size entries, and arrays "by
 * slack" have cone.size. */
#pragma once

#include "core/ipm/ipm.h"
#include "core/kkt/refine.h"

/* Sizes below this count as this, so that an optimum at zero still has a merit that falls. */
#define IPM_SMALL 1e-6

struct sides {
    int count;
    int *index;
    double *sign, *limit;
    double *held; /* 1 if the last step suggests that s tends to zero, else 0 */
};

struct direction {
    double *shift;         /* by slack: ds + H dz = -shift */
    double *rhs, *u;       /* by activity: K u = rhs, where u is dx and then dy on the rows */
    struct cone_pair pair; /* ds and dz */
    struct step_lengths limits;
};

/* Sizes of the iterate, against which errors are judged. */
struct magnitudes {
    double primal, dual;     /* the largest activity, and the largest term of the gradient */
    double x_total, y_total; /* 1-norms */
    double curvature;        /* x'Px */
    double support;          /* the limits times their multipliers */
};

/* What the iterates so far have reached. */
struct record {
    struct ipm_point best;
    double best_merit;
    double noted_gap, noted_primal; /* when each last fell notably */
    int idle_iterations;            /* since the last notable progress */
    bool may_diverge;               /* the caller has been told, or does not care */
};

struct ipm {
    struct ipm_problem problem;
    const struct task *task;
    int n, linear, size; /* the activities up to the last variable, linear row and row */
    struct sides sides;
    double *is_equality, *equal_to; /* by activity; both zero elsewhere */
    struct cone cone;

    /* The iterate. */
    double *v, *y;
    struct cone_pair at;
    double *Px, *Cty;
    double products_merit; /* the merit when the products were last computed, not just updated */
    double *residual;      /* by activity: minus the dual residual, then b - Cx on equalities */
    double *slack_residual;
    struct magnitudes sizes;
    struct ipm_measures now;

    /* The linear system. */
    double *diagonal;
    double *block_residual; /* the slacks' residual on the blocks, times H^-1 where weighed */
    double *side_gain;      /* how a side's residual enters the right-hand side */
    struct kkt_weights weights;
    double least_regularisation;
    struct kkt_refiner *refiner;
    struct kkt_products step_products;
    bool careful; /* the last solve needed refinement */
    struct direction step, trial;
    double *work; /* by activity */

    struct record record;
    bool started;
    int steps; /* the iterations that were not rounds of the finish */
    int max_iterations;
    int boosts, last_boost; /* see steer_boost() */

    struct finish *finish;
    signed char *expected; /* by activity */
    ipm_watcher *watcher;
    void *watcher_context;
};

/* start.c */
enum error_code ipm_start(struct ipm *ipm);

/* iterate.c */
void ipm_measure(struct ipm *ipm);
enum error_code ipm_advance(struct ipm *ipm, struct step_lengths lengths);

/* newton.c */
enum error_code ipm_factor_weights(struct ipm *ipm, struct kkt_weights *weights);
enum error_code newton_factor(struct ipm *ipm);
void newton_solve(struct ipm *ipm, struct direction *direction);
bool newton_confirm(struct ipm *ipm, struct direction *direction);

/* steer.c. A direction's reach is its longest steps, up to one, that stay in the cone. */
struct step_lengths steer_reach(const struct ipm *ipm, const struct direction *direction);
double steer_target(const struct ipm *ipm, struct cone_pair predictor, struct step_lengths reach);
void steer_damp(const struct ipm *ipm, struct cone_pair predictor, struct step_lengths reach);
bool steer_wants_corrector(const struct ipm *ipm, struct step_lengths reach, int tried);
struct step_lengths steer_lengths(const struct ipm *ipm);
void steer_boost(struct ipm *ipm, struct step_lengths taken);

/* track.c. track_stall() says what a stall at this point would be put down to. */
void track_iterate(struct ipm *ipm);
bool track_must_stop(struct ipm *ipm, enum ipm_stop *stop);
enum ipm_stop track_stall(const struct ipm *ipm);
