/* Finds out why a problem has no optimum. */
#pragma once

#include "core/qp/verify.h"

/* Where the work runs, and how many iterations it may still spend. */
struct qp_effort {
    const struct task *task;
    int *budget;
};

struct qp_feasibility {
    enum { QP_UNDECIDED, QP_FEASIBLE, QP_INFEASIBLE } verdict;
    struct qp_multipliers certificate; /* if infeasible */
    double *x, *activity;              /* if feasible: a point that passes, and its Gx and Ax */
};

/* units come from qp_find_units(). */
enum error_code qp_decide_feasibility(const struct qp_data *data, const struct qp_options *options,
                                      const double *units, struct qp_effort effort,
                                      struct qp_feasibility *feasibility);

/* Sets *ray to a verified direction of endless descent, or to NULL. */
enum error_code qp_find_ray(struct qp_verifier *verifier, const double *units,
                            struct qp_effort effort, double **ray);
