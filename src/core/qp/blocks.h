/* Between the rows of a cone program as they are sent and the blocks of struct qp_data. */
#pragma once

#include "core/qp/data.h"

/* Checks dims against G, and fills in the data's blocks and B. *linear gets the rest of G. */
enum error_code qp_split_rows(const struct qp_problem *problem, const struct task *task,
                              struct qp_data *data, struct matrix *linear);

/* Checks the blocks' part of the data's h, and sets c from it. */
enum error_code qp_take_block_limits(struct qp_data *data, const struct task *task);

/* A vector by the data's rows, laid out as G was sent, with both triangles. An entry off a diagonal
 * is multiplied by share. */
void qp_join_rows(const struct qp_data *data, const double *by_row, double share, double *sent);

/* Each row of the blocks gets its block's value, times off_diagonal if it lies off the diagonal of
 * a semidefinite one. */
void qp_spread_blocks(const struct qp_data *data, const double *by_block, double off_diagonal,
                      double *by_row);
