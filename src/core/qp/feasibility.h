/* Finds a point that passes the constraints, or the proof that there is none. */
#pragma once

#include "core/qp/auxiliary.h"

struct qp_feasibility {
    enum { QP_UNDECIDED, QP_FEASIBLE, QP_INFEASIBLE } verdict;
    struct qp_multipliers certificate; /* if infeasible */
    double *x, *activity;              /* if feasible: a point that passes, and its Gx and Ax */
};

/* units come from qp_find_units(). */
enum error_code qp_decide_feasibility(const struct qp_data *data, const struct qp_options *options,
                                      const double *units, struct qp_effort effort,
                                      struct qp_feasibility *feasibility);
