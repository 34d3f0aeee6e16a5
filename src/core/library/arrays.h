/* The caller's arrays, checked for what the solvers take for granted. Each pointer names the field
 * in errors, such as "/G". */
#pragma once

#include "core/library/convexd.h"
#include "core/linalg/matrix.h"

enum error_code take_matrix(const struct convexd_matrix *M, const char *pointer,
                            struct error *error, struct matrix *out);

struct convexd_matrix give_matrix(struct matrix M);

/* Empty if values is NULL. Entries must be finite, or equal no_bound, which is zero for none. */
enum error_code take_vector(int size, const double *values, double no_bound, const char *pointer,
                            struct error *error, struct vector *out);

/* ERR_INVALID unless there are count numbers from 0 to end - 1. */
enum error_code check_indices(int count, const int *indices, int end, const char *pointer,
                              struct error *error);

/* ERR_INVALID unless it is positive. */
enum error_code check_count(int count, const char *pointer, struct error *error);
