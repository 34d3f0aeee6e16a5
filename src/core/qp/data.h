/* A checked problem with every part present, as the files of qp/ see it. */
#pragma once

#include "core/cone/cone.h"
#include "core/qp/qp.h"

#include <math.h>

/* A second-order cone, or with an order a semidefinite one. */
struct qp_block {
    int first, size, order; /* its rows of B */
    int sent;               /* its first row in G as it was sent */
};

/* The rows are numbered through G, which has just the linear inequalities, then A, and then B. P is
 * exactly symmetric, and each matrix is in the storage that its content calls for. */
struct qp_data {
    int n, rows;
    struct matrix P, G, A;
    const double *q, *h, *b, *lb, *ub;
    int sent_rows; /* of G and h as they were sent */

    /* c - Bx lies in the blocks' cones. A semidefinite one has the rows of its lower triangle, as
     * they were sent. So its multipliers off the diagonal are twice the entries of Z. */
    int block_count;
    const struct qp_block *blocks;
    struct cone_shape shape;
    struct matrix B;
    const double *c;
    const int *rows_read; /* for each row of B, where it was sent */
};

static inline int qp_linear_rows(const struct qp_data *data)
{
    return data->rows - data->B.rows;
}

static inline size_t qp_linear_entries(const struct qp_data *data)
{
    return matrix_stored(&data->G) + matrix_stored(&data->A);
}

static inline struct row qp_row(const struct qp_data *data, int r)
{
    if (r >= qp_linear_rows(data))
        return matrix_row(&data->B, r - qp_linear_rows(data));
    return r < data->G.rows ? matrix_row(&data->G, r) : matrix_row(&data->A, r - data->G.rows);
}

static inline double qp_row_upper(const struct qp_data *data, int r)
{
    if (r >= qp_linear_rows(data))
        return data->c[r - qp_linear_rows(data)];
    return r < data->G.rows ? data->h[r] : data->b[r - data->G.rows];
}

/* For a linear row. */
static inline double qp_row_lower(const struct qp_data *data, int r)
{
    return r < data->G.rows ? -INFINITY : data->b[r - data->G.rows];
}

/* y follows z in memory, so z[r] is the multiplier of any row r. All are zero at first. */
struct qp_multipliers qp_multipliers_create(const struct qp_data *data, struct arena *arena);

/* Checks the problem's sizes and fills in what it leaves out. P is taken as it is. */
enum error_code qp_data_create(const struct qp_problem *problem, const struct task *task,
                               struct qp_data *data);

/* Puts the vectors that changes holds in place of the data's own. Errors point below prefix. A new
 * h reaches the blocks through qp_take_block_limits(). */
enum error_code qp_data_change(struct qp_data *data, const struct qp_vectors *changes,
                               const char *prefix, struct error *error);
