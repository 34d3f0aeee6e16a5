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
