/* The columns' sizes, and their standardisation. */
#pragma once

#include "core/svm/svm.h"

struct scaling {
    struct vector offset, spread;
    int varying; /* the columns that scaling_fit() did not find constant */
};

/* The mean and the standard deviation over some rows; a constant column has spread one. A sparse X
 * stays sparse, so its offsets are zero. */
enum error_code scaling_fit(const struct matrix *X, int count, const int *rows, struct arena *arena,
                            struct scaling *scaling);

/* (X - offset) / spread */
enum error_code scaling_apply(struct scaling scaling, const struct matrix *X, struct arena *arena,
                              struct matrix *scaled);

/* Warns if one column's range dwarfs another's. */
enum error_code warn_of_uneven_columns(const struct matrix *X, struct arena *arena,
                                       struct warnings *warnings);

/* Of all entries, zeros included. */
double entry_variance(const struct matrix *X);
