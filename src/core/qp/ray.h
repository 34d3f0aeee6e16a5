/* Looks for the proof that a feasible problem is unbounded. */
#pragma once

#include "core/qp/auxiliary.h"

/* Sets *ray to a verified direction of endless descent, or to NULL. */
enum error_code qp_find_ray(struct qp_verifier *verifier, const double *units,
                            struct qp_effort effort, double **ray);
