/* How the cone of positive semidefinite matrices of order k is laid out.
 *
 * A matrix is a vector of k(k+1)/2 entries: its lower triangle by columns, with the entries off the
 * diagonal times sqrt(2), so that inner products carry over. */
#pragma once

#include <stddef.h>

static inline int semidefinite_size(int order)
{
    return (int)((size_t)order * (order + 1) / 2);
}

/* Where entry (i, j), or its mirror, lies. */
static inline size_t semidefinite_place(int order, int i, int j)
{
    const size_t column = i < j ? i : j, row = i < j ? j : i;
    return column * (2 * (size_t)order - column - 1) / 2 + row;
}

/* Puts d_i d_j, with no sqrt(2), at the place of each entry (i, j). */
void semidefinite_outer(int order, const double *d, double *v);

/* Between a vector and a full matrix. Packing reads the lower triangle; unpacking writes both. */
void semidefinite_pack(int order, const double *M, double *v);
void semidefinite_unpack(int order, const double *v, double *M);

/* v += amount * I */
void semidefinite_add_identity(int order, double amount, double *v);
