/* Sums of kernel values: the sum over k of coefficients[k] K(x_rows[k], x). */
#pragma once

#include "core/svm/basis.h"

struct expansion {
    int count;
    int *rows;
    double *coefficients;
};

/* Adds the expansion at each point of the basis to sums, on idle cores too. */
enum error_code expansion_add(const struct basis *basis, struct expansion expansion,
                              const struct task *task, double *sums);

/* The same at some rows of the samples. A linear kernel goes by its weights, without centring. */
enum error_code expansion_add_at(const struct samples *samples, enum precision precision,
                                 struct expansion expansion, int count, const int *rows,
                                 const struct task *task, double *sums);

/* The weight vector of a linear expansion over the rows of X. */
enum error_code expansion_weights(const struct matrix *X, struct expansion expansion,
                                  struct arena *arena, double *weights);
