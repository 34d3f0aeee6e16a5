/* Eigenvalues of symmetric matrices and singular values of general ones, all stored by columns.
 * A workspace serves one size, and only creating it allocates.
 *
 * Each call is false if LAPACK fails, or if an entry is not finite: on those, LAPACK may print to
 * standard output or never return. */
#pragma once

#include "core/base/arena.h"

struct eigen;

/* NULL if the arena refuses. */
struct eigen *eigen_create(int order, struct arena *arena);

/* The eigenvalues of M in rising order. Reads the lower triangle and destroys it. */
bool eigen_values(struct eigen *eigen, double *M, double *values);

/* The same, and M is left holding an eigenvector in each column. */
bool eigen_vectors(struct eigen *eigen, double *M, double *values);

/* As eigen_values(), and the lower triangle of out gets M with each eigenvalue raised to at least
 * least >= 0. It is formed as B B', which keeps it semidefinite to rounding in any units. */
bool eigen_project(struct eigen *eigen, double least, double *M, double *values, double *out);

struct svd;

/* NULL if the arena refuses. */
struct svd *svd_create(int rows, int cols, struct arena *arena);

/* M = U diag(values) Vt with falling values. With k the smaller of rows and cols, U is rows by k
 * and Vt is k by cols. Destroys M. */
bool svd_decompose(struct svd *svd, double *M, double *U, double *values, double *Vt);
