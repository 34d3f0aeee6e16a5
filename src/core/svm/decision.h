/* The decision values of a model, for each pair of classes. */
#pragma once

#include "core/svm/basis.h"

struct svm_predictor {
    struct svm_model model;
    int *class_start; /* into the support vectors; one group if there are no classes */
    struct samples samples;
    struct basis basis;
    struct matrix weights; /* a row for each pair; replaces the basis of a linear model */
};

/* How many rows decide_rows() should be given at a time. */
int decision_batch(const struct svm_predictor *predictor);

/* values gets a row for each of count rows of X from first on. X is scaled already, and dense if
 * the kernel is precomputed. */
enum error_code decide_rows(const struct svm_predictor *predictor, const struct matrix *X,
                            int first, int count, struct arena *scratch, double *values);
