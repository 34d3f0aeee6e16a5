/* A checked problem with every part present, as the files of qp/ see it. */
#pragma once

#include "core/qp/qp.h"

#include <math.h>

/* The rows are numbered through G and then A. P is exactly symmetric, and each matrix is in the
 * storage that its content calls for. */
struct qp_data {
    int n, rows;
    struct matrix P, G, A;
    const double *q, *h, *b, *lb, *ub;
};

static inline struct row qp_row(const struct qp_data *data, int r)
{
    return r < data->G.rows ? matrix_row(&data->G, r) : matrix_row(&data->A, r - data->G.rows);
}

static inline double qp_row_upper(const struct qp_data *data, int r)
{
    return r < data->G.rows ? data->h[r] : data->b[r - data->G.rows];
}

static inline double qp_row_lower(const struct qp_data *data, int r)
{
    return r < data->G.rows ? -INFINITY : data->b[r - data->G.rows];
}

/* y follows z in memory, so z[r] is the multiplier of any row r. All are zero at first. */
struct qp_multipliers qp_multipliers_create(const struct qp_data *data, struct arena *arena);

/* Checks the problem's sizes and fills in what it leaves out. P is taken as it is. */
enum error_code qp_data_create(const struct qp_problem *problem, const struct task *task,
                               struct qp_data *data);

/* Puts the vectors that changes holds in place of the data's own. Errors point below prefix. */
enum error_code qp_data_change(struct qp_data *data, const struct qp_vectors *changes,
                               const char *prefix, struct error *error);
