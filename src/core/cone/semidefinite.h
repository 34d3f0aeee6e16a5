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

/* Between a vector and a full matrix. Packing reads the lower triangle; unpacking writes both. */
void semidefinite_pack(int order, const double *M, double *v);
void semidefinite_unpack(int order, const double *v, double *M);

/* v += amount * I */
void semidefinite_add_identity(int order, double amount, double *v);
