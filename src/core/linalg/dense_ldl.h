/* LDL' of a dense symmetric matrix without pivoting, by panels, in either precision.
 * Only the lower triangle is stored. Panels are pipelined over idle cores; each one applies its
 * updates in a fixed order, so the factor does not depend on the number of threads. */
#pragma once

#include "core/base/task.h"
#include "core/linalg/panel.h"

struct dense_ldl;

/* The matrix  M + B diag(weight) B',  where B fills only the first of the rows. */
struct dense_system {
    int order;
    const struct panel_ops *precision;
    const double *least; /* as in struct pivots */
    /* Stores M(j .. order, j) at to. scratch has room for the largest order. */
    void (*load_column)(const void *context, int j, void *to, double *scratch);
    const void *context;
    struct panel B;             /* in the same precision; it may have no columns */
    const double *minus_weight; /* one for each column of B */
    bool gives_up;              /* at the first pivot that needs repair, leaving no usable factor */
};

/* Room for systems up to an order, in precisions up to the one given. */
enum error_code dense_ldl_create(int order, const struct panel_ops *precision,
                                 const struct task *task, struct dense_ldl **ldl);

enum error_code dense_ldl_factor(struct dense_ldl *ldl, const struct dense_system *system,
                                 int *repaired);

void dense_ldl_solve(const struct dense_ldl *ldl, double *v);
