/* What the programs that find certificates share. Each has an optimum whatever the data. */
#pragma once

#include "core/qp/search.h"

/* Where the work runs, and how many iterations it may still spend. */
struct qp_effort {
    const struct task *task;
    int *budget;
};

/* The program gets the data's cones, for the rows in B and a right-hand side. */
void qp_give_blocks(const struct qp_data *data, struct matrix B, const double *c,
                    struct qp_data *program);

/* Any answer will do, because the certificate made from it is verified by itself. */
enum error_code qp_solve_auxiliary(const struct qp_data *program, struct qp_effort effort,
                                   struct qp_watcher watcher, struct qp_answer *answer);

/* A certificate must be exactly zero where it is not needed. These shares of its largest entry are
 * tried in turn as the line between the two. */
enum { QP_ATTEMPTS = 4 };
extern const double QP_NEGLIGIBLE[QP_ATTEMPTS];

/* to = from, without the entries that are at most a share of the largest once weighted. */
void qp_drop_negligible(int count, const double *from, const double *weight, double share,
                        double *to);
