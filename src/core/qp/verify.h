/* The verifier: the only code that grants a status. It works from the caller's data and from the
 * numbers that the caller will get. docs/qp.md states the tests. */
#pragma once

#include "core/qp/membership.h"

struct qp_answer {
    double *x;
    struct qp_multipliers multipliers;

    /* Set by qp_verify_optimum(). */
    double *activity; /* for each row */
    double objective, dual_objective;
    struct qp_residuals residuals;
    double excess;  /* the worst residual as a multiple of what is allowed; at most 1 to pass */
    bool near_zero; /* the gap is beyond the tolerance of the objective itself */
};

/* A typical magnitude for each variable and each row's multiplier, or zero for one that presolve
 * found exactly. They tell the relative test what is negligible; no other use is made of them. */
struct qp_units {
    const double *x, *y;
};

struct qp_verifier {
    const struct qp_data *data;
    struct qp_options options;
    double empty_row_slack;
    double *Px, *balance, *scratch;  /* for each variable */
    double *x_blur, *dual_allowance; /* for each variable */
    double *y_blur, *row_allowance;  /* for each row */
    double *slack;                   /* for each row of B */
    struct membership *membership;
    bool far; /* the point being judged is far beyond its units */
};

enum error_code qp_verifier_create(const struct qp_data *data, const struct qp_options *options,
                                   const struct task *task, struct qp_verifier *verifier);

enum error_code qp_answer_create(const struct qp_data *data, struct arena *arena,
                                 struct qp_answer *answer);

bool qp_verify_optimum(struct qp_verifier *verifier, struct qp_units units,
                       struct qp_answer *answer);

/* Whether a row is all zero and holds, if only up to rounding. */
bool qp_is_void_row(const struct qp_verifier *verifier, int r);

/* Whether x passes the primal test. Leaves Gx and Ax in activity, and in row_allowance how far each
 * row may be off at a point like x. */
bool qp_verify_feasible(struct qp_verifier *verifier, const double *x_units, const double *x,
                        double *activity);

/* Whether the multipliers prove that no point is within row_allowance of every row. row_units
 * has the typical size of each row's terms. */
bool qp_verify_infeasible(struct qp_verifier *verifier, const double *row_units,
                          struct qp_multipliers certificate);

/* Whether the objective falls without limit along the ray from any feasible point. */
bool qp_verify_ray(struct qp_verifier *verifier, const double *x_units, const double *ray);

/* Sets z_lb and z_ub to cancel G'z + A'y wherever a bound exists and more than rounding is left. */
void qp_complete_certificate(struct qp_verifier *verifier, struct qp_multipliers certificate);
