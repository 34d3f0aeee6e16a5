/* The inside of a plan. */
#pragma once

#include "core/qp/convexity.h"
#include "core/qp/search.h"

struct qp_plan {
    struct qp_data data;
    struct qp_repair repair;
    enum convexity convexity;
    const struct qp_prepared *prepared; /* NULL if time ran out first */
};

/* qp_solve(), which may open with the active set of an optimal answer to a similar case. */
enum error_code qp_solve_near(const struct qp_plan *plan, const struct qp_vectors *changes,
                              const struct qp_result *similar, const struct qp_options *options,
                              const struct task *task, struct qp_result *result);
