#include "core/qp/auxiliary.h"

const double QP_NEGLIGIBLE[QP_ATTEMPTS] = {1e-6, 1e-10, 1e-14, 0};

void qp_give_blocks(const struct qp_data *data, struct matrix B, const double *c,
                    struct qp_data *program)
{
    program->rows += B.rows;
    program->block_count = data->block_count;
    program->blocks = data->blocks;
    program->shape = data->shape;
    program->B = B;
    program->c = c;
}

enum error_code qp_solve_auxiliary(const struct qp_data *program, struct qp_effort effort,
                                   struct qp_watcher watcher, struct qp_answer *answer)
{
    const struct qp_options options = {.tolerance = 1e-13};
    struct task quiet = *effort.task;
    quiet.report = NULL;
    struct qp_prepared prepared;
    struct qp_verifier verifier;
    struct qp_search search;
    TRY(qp_prepared_create(program, (struct qp_hints){0}, &quiet, &prepared));
    TRY(qp_verifier_create(&prepared.data, &options, &quiet, &verifier));
    TRY(qp_search_create(&prepared, &verifier, false, &quiet, &search));
    search.far_allowed = true;
    search.watcher = watcher;
    TRY(qp_search_run_to_the_end(&search, effort.budget));
    *answer = search.best;
    return ERR_NONE;
}

void qp_drop_negligible(int count, const double *from, const double *weight, double share,
                        double *to)
{
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = from[k] != 0 ? larger(fabs(from[k] * weight[k]), largest) : largest;
    for (int k = 0; k < count; k++)
        to[k] = fabs(from[k] * weight[k]) > share * largest ? from[k] : 0;
}
