/* What is left of a problem after presolve, scaled for the interior-point loop:
 *
 *     x = size * column scale * scaled x,     scaled objective = weight / size^2 * objective
 *
 * All factors are powers of two, so scaling loses nothing. */
#pragma once

#include "core/ipm/ipm.h"
#include "core/kkt/sparse.h"
#include "core/qp/presolve.h"

/* The matrices and their analysis. They serve every case that presolve leaves the same part of. */
struct qp_model {
    struct remainder kept;
    struct matrix P, C;
    double *scales;   /* for each kept variable, then each kept row */
    double curvature; /* the mean nonzero on the diagonal of P, before the weight */
    double weight;
    const struct kkt_sparse_plan *sparse; /* NULL for the dense back end */
};

/* The vectors of one case. */
struct qp_instance {
    const struct qp_model *model;
    double size;
    double constant; /* the objective of the fixed variables, unscaled */
    double *fixed_x; /* zero on kept variables */
    double *q, *lower, *upper;
};

/* Scales a case, with a model of its own unless reusable (which may be NULL) fits it. */
enum error_code qp_instance_create(const struct qp_data *data, const struct presolve *presolve,
                                   const struct qp_model *reusable, const struct task *task,
                                   struct qp_instance *instance);

/* The case as the loop takes it, with a new back end. */
enum error_code qp_instance_pose(const struct qp_instance *instance, const struct task *task,
                                 struct ipm_problem *problem);

/* Multiplies a scaled multiplier of kept activity a, variables first, into the caller's units. */
static inline double qp_multiplier_unit(const struct qp_instance *instance, int a)
{
    const struct qp_model *model = instance->model;
    const double unit = instance->size / model->weight;
    return a < model->kept.n ? unit / model->scales[a] : unit * model->scales[a];
}
