/* Products of a matrix in either storage with vectors, each in one pass over the matrix. */
#pragma once

#include "core/linalg/matrix.h"

void matrix_multiply(const struct matrix *M, const double *x, double *Mx);
void matrix_multiply_transposed(const struct matrix *M, const double *y, double *Mty);

/* to += M'y */
void matrix_add_transposed(const struct matrix *M, const double *y, double *to);

/* Mx = M x and Mty = M'y */
void matrix_multiply_both(const struct matrix *M, const double *x, const double *y, double *Mx,
                          double *Mty);

/* Mx = M x for a symmetric M. Of a dense M only the upper triangle is read. */
void matrix_multiply_symmetric(const struct matrix *M, const double *x, double *Mx);

/* |M| x and |M|'y, with the magnitudes of M's entries, added to Mx and Mty. y may be NULL. */
void matrix_add_magnitudes(const struct matrix *M, const double *x, const double *y, double *Mx,
                           double *Mty);

bool row_is_zero(struct row row);
double row_dot(struct row row, const double *x);

/* to += factor * row */
void row_add(struct row row, double factor, double *to);
