/* A matrix of samples, and the way in which kernel values between its rows are best computed.
 *
 * A kernel value is a function of a measure of two rows: their squared distance for rbf, and their
 * product otherwise. */
#pragma once

#include "core/svm/svm.h"

enum layout {
    LAYOUT_DIFFERENCES, /* few dense features, for rbf: sums of squared differences */
    LAYOUT_TILES,       /* each nonzero of one row times that feature of many rows */
    LAYOUT_ROWS,        /* many dense features: BLAS */
    LAYOUT_POSTINGS,    /* wide and sparse: for each feature, the rows that have it */
    LAYOUT_GIVEN,       /* precomputed */
};

struct samples {
    struct svm_kernel kernel;
    struct matrix X;
    enum layout layout;
    const double *centre; /* taken off every row, or NULL */
    double largest_norm;  /* squared, after centring */
    const float *shared;  /* the measure of every two rows, or NULL; only float32 uses it */
};

/* Centring leaves rbf values as they are, and keeps an offset such as a timestamp's from drowning
 * their differences. It changes linear ones, which a dual whose variables sum to zero does not
 * feel; centre_linear says that this is so. */
enum error_code samples_create(const struct matrix *X, const struct svm_kernel *kernel,
                               bool centre_linear, struct arena *arena, struct samples *samples);

/* The kernel value of a row with itself. */
double samples_diagonal(const struct samples *samples, int row);

/* Whether float32 gives the kernel values to about four digits of their range. */
bool samples_suit_float32(const struct samples *samples);

/* The rough cost of one float32 kernel value, in nanoseconds. */
double samples_cost(const struct samples *samples);

/* Refuses parameters out of range. Pointers in errors start with prefix. */
enum error_code kernel_check(const struct svm_kernel *kernel, const char *prefix,
                             struct error *error);

/* Whether every kernel matrix is positive semidefinite, or is taken to be. */
bool kernel_is_convex(const struct svm_kernel *kernel);
