/* Passes over plain arrays. Unlike their BLAS twins they cost nothing extra when short. */
#pragma once

#include <stdbool.h>

double vector_dot(int count, const double *a, const double *b);

/* The largest and the summed magnitudes. A NaN makes the sum NaN but may hide from the largest. */
double vector_largest(int count, const double *v);
double vector_total(int count, const double *v);

bool vector_is_finite(int count, const double *v);

/* to += factor * v */
void vector_add(int count, double factor, const double *v, double *to);

void vector_scale(int count, double factor, double *v);
void vector_fill(int count, double value, double *v);
void vector_copy(int count, const double *from, double *to);
