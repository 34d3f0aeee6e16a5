/* The verifier's test of whether a block's entries lie in its cone. */
#pragma once

#include "core/qp/data.h"

struct membership;

/* NULL if the arena refuses. */
struct membership *membership_create(const struct qp_data *data, const struct task *task);

/* How a block's entries are to be read, and how far they may be moved. */
struct leeway {
    double off_diagonal; /* a matrix has this multiple of its entries off the diagonal */
    double share;        /* the diagonal, or v0, grows by this share of itself */
    const double *each;  /* NULL, or what each entry may change by */
};

/* In a matrix only the diagonal is moved, except that a row whose diagonal stays zero may be too.
 */
bool membership_holds(struct membership *test, struct qp_block block, const double *entries,
                      struct leeway leeway);

/* The least multiple of the identity whose addition puts the entries in the cone; at least zero. */
double membership_shortfall(struct membership *test, struct qp_block block, const double *entries);
