/* A quadratic or cone program as it is sent and as it is stored. */
#pragma once

#include "core/qp/qp.h"
#include "server/endpoints/model.h"

struct sent_vectors {
    struct vector q, b;
    struct bounds h, lb, ub;
};

enum sent_triangle { SENT_LOWER, SENT_UPPER };

struct sent_dims {
    int l;
    struct indices q, s;
};

struct sent_problem {
    struct flat_or_matrix P, G, A;
    struct sent_vectors vectors;
    enum sent_triangle triangle;
    bool has_triangle;
    bool repair;
    struct sent_dims dims; /* only a cone program's table has it */
    bool has_dims;
};

/* What a stored problem becomes in memory. */
struct prepared_qp {
    struct qp_problem problem;
    const struct qp_plan *plan;
};

extern const struct schema qp_vectors_schema, qp_problem_schema, qp_dims_schema;
extern const struct model_kind qp_model_kind,
    cone_model_kind; /* their records are struct sent_problem */

/* Spreads a bare number in lb or ub over the variables. */
enum error_code qp_vectors_settle(const struct sent_vectors *sent, int variables,
                                  struct arena *arena, struct qp_vectors *vectors);

/* The same, and decides whether each flat array is a row or a column. */
enum error_code qp_problem_settle(const struct sent_problem *sent, struct arena *arena,
                                  struct qp_problem *problem);

enum error_code qp_problem_store(struct call *call, const struct model_kind *kind,
                                 const struct sent_problem *sent, const char **id);
