/* The result of a quadratic program, as replies give it. */
#pragma once

#include "core/qp/qp.h"
#include "server/codec/fields.h"

struct multiplier_vectors {
    struct vector y, z, z_lb, z_ub;
};

struct qp_point {
    struct vector x, s;
    double objective, dual_objective;
    struct multiplier_vectors multipliers;
    struct qp_residuals residuals;
};

struct qp_certificate {
    bool has_multipliers;
    struct multiplier_vectors multipliers;
    struct vector x;
};

struct qp_answer {
    struct outcome outcome;
    bool has_point, has_certificate;
    struct qp_point point;
    struct qp_certificate certificate;
    struct list conflict;
};

extern const struct schema qp_answer_schema, qp_repair_schema;

/* A view of the result's arrays. */
struct qp_answer qp_answer_of(const struct qp_result *result);
