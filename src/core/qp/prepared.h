/* A problem, presolved and scaled for the loop, and the way back from the loop's points. */
#pragma once

#include "core/qp/dual.h"
#include "core/qp/model.h"

struct qp_prepared {
    struct qp_data data;
    const struct qp_frame *frame; /* NULL, or the one that the data is in */
    struct twins twins;
    struct presolve presolve;
    struct qp_instance instance;
    /* If the loop is to solve the dual instead; the instance above then only gives the units. */
    const struct qp_dual *dual;
    const struct qp_prepared *prepared_dual;
};

enum error_code qp_prepared_create(const struct qp_data *data, struct qp_hints hints,
                                   const struct task *task, struct qp_prepared *prepared);

/* The one that the loop sees. */
static inline const struct qp_prepared *qp_posed(const struct qp_prepared *prepared)
{
    return prepared->dual ? prepared->prepared_dual : prepared;
}

struct qp_recovery {
    const struct qp_prepared *prepared;
    struct qp_units units; /* for the verifier */
    const double *y_units; /* of the loop's multipliers */
    double *y, *gradient;
    struct qp_recovery *of_dual;
    struct qp_answer dual_answer;
    double *dual_slack;
};

enum error_code qp_recovery_create(const struct qp_prepared *prepared,
                                   const struct qp_options *options, struct arena *arena,
                                   struct qp_recovery *recovery);

/* Sets the answer's x and multipliers. The point's s may be NULL, if it is to follow from x. */
void qp_recover(struct qp_recovery *recovery, struct ipm_point point, struct qp_answer *answer);
