/* The constraints that a certificate of infeasibility uses, as few as can be had cheaply. */
#pragma once

#include "core/qp/feasibility.h"

/* Sets the result's conflict from its certificate. A small conflict without blocks is made
 * irreducible by the deletion filter (Chinneck and Dravnieks, 1991), and the certificate shrinks
 * with it. */
enum error_code qp_find_conflict(const struct qp_data *data, const struct qp_options *options,
                                 const double *units, const struct task *task,
                                 struct qp_result *result);
