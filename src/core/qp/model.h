/* What is left of a problem after presolve, scaled for the interior-point loop. Parts that share
 * nothing have the same minimiser whatever their weights in the objective, so each is scaled by
 * itself. All factors are powers of two, so scaling loses nothing. */
#pragma once

#include "core/ipm/ipm.h"
#include "core/kkt/conic.h"
#include "core/kkt/sparse.h"
#include "core/qp/balance.h"
#include "core/qp/frame.h"
#include "core/qp/presolve.h"

/* The matrices and their analysis. They serve every case that presolve leaves the same part of. */
struct qp_model {
    struct remainder kept;
    struct matrix P, C, B;
    struct matrix outline; /* C and a row for each block, which is what is balanced */
    struct balance balance;
    double *weights; /* of each part in the objective */
    /* At most one of these; without either, the back end is the dense one. */
    const struct kkt_sparse_plan *sparse;
    const struct kkt_conic_plan *conic;
    struct cone_shape shape;
};

/* The vectors of one case. */
struct qp_instance {
    const struct qp_model *model;
    double *q, *lower, *upper;
    /* For each row of B. The second takes c - Bx to the loop's slack. */
    double *offset, *slack_scales;
    /* Of each kept variable, then of the multipliers of each kept row and each block. */
    double *units;
    double objective_unit; /* the largest over the parts */
    double *fixed_x;       /* for every variable; zero on kept ones */
    double constant;       /* the objective at fixed_x */
};

/* What is known from another problem with the same matrices. Any part may be left zero. */
struct qp_hints {
    const struct twins *twins;
    const struct qp_model *model; /* reused if it fits */
    /* For a new model: */
    const double *x;              /* far from zero where the optimum is */
    const double *like;           /* as large as the optimum, whatever the data suggests */
    const struct qp_frame *frame; /* in which to pose the blocks */
    bool units_only;              /* it will not be posed, so it is not analysed */
    bool small_multipliers; /* start them small, because those that are not unique stay as large */
};

enum error_code qp_instance_create(const struct qp_data *data, const struct presolve *presolve,
                                   struct qp_hints hints, const struct task *task,
                                   struct qp_instance *instance);

/* The case as the loop takes it, with a new back end. */
enum error_code qp_instance_pose(const struct qp_instance *instance, const struct task *task,
                                 struct ipm_problem *problem);
