/* The numeric half of the sparse LDL' factorisation of a quasi-definite matrix, which needs no
 * pivoting in any order (Vanderbei, 1995).  */
#pragma once

#include "core/linalg/ldl_plan.h"

struct sparse_ldl;

/* The first positive unknowns have pivots of at least least_positive, the rest of at most
 * -least_negative. */
struct pivot_signs {
    int positive;
    double least_positive, least_negative;
};

enum error_code sparse_ldl_create(const struct ldl_plan *plan, const struct task *task,
                                  struct sparse_ldl **ldl);

/* From now on, each value that the plan keeps is the place of the true one in values. */
void sparse_ldl_refer(struct sparse_ldl *ldl, const double *values);

/* An infinite entry of diagonal pins its unknown at zero. */
enum error_code sparse_ldl_factor(struct sparse_ldl *ldl, const double *diagonal,
                                  struct pivot_signs signs, int *repaired);

void sparse_ldl_solve(const struct sparse_ldl *ldl, double *v);
