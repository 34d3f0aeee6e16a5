/* What /qp, /qp/batch and /cone share: a problem or the id of one, and the options. */
#pragma once

#include "server/endpoints/qp_problem.h"

struct qp_request {
    struct sent_problem problem;
    const char *model_id;
    struct qp_request_options {
        struct qp_options solver;
        double time_limit;
    } options;
};

extern const struct schema qp_request_schema;

enum error_code qp_request_validate(const struct qp_request *request, struct error *error);

struct qp_setup {
    struct prepared_qp prepared;
    struct qp_vectors changes; /* to a stored problem */
};

/* Finds the stored plan or makes one, and starts the solve's clock just before the latter. */
enum error_code qp_request_begin(const struct qp_request *request, const struct model_kind *kind,
                                 struct call *call, struct qp_setup *setup);
