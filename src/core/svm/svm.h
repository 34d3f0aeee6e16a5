/* Support vector classification (Cortes and Vapnik, 1995). With y_i = -1 in the first class and +1
 * in the second, and Q_ij = y_i y_j K(x_i, x_j):
 *
 *     minimise alpha'Q alpha / 2 - sum alpha   subject to   0 <= alpha <= C,  y'alpha = 0
 *
 * Every entry of a matrix must be finite. */
#pragma once

#include "core/base/outcome.h"
#include "core/base/task.h"
#include "core/linalg/matrix.h"

enum svm_kernel_kind {
    SVM_RBF,    /* exp(-gamma |x - z|^2) */
    SVM_LINEAR, /* x'z */
    SVM_POLY,   /* (gamma x'z + coef0)^degree */
};

struct svm_kernel {
    enum svm_kernel_kind kind;
    double gamma, coef0;
    int degree;
};

enum svm_gamma_rule {
    SVM_GAMMA_SCALE, /* 1 / (features * the variance of all entries of X) */
    SVM_GAMMA_AUTO,  /* 1 / features */
    SVM_GAMMA_GIVEN,
};

struct svm_problem {
    struct matrix X;   /* one sample in each row */
    const int *labels; /* the class of each row; every number below class_count occurs */
    int class_count;
    struct svm_kernel kernel;
    enum svm_gamma_rule gamma_rule;
    double C;
};

#define SVM_DEFAULT_TOLERANCE 1e-3
#define SVM_DEFAULT_MAX_ITERATIONS 500

struct svm_options {
    double tolerance; /* on the largest violation of the optimality conditions */
    int max_iterations;
};

/* Laid out as in scikit-learn: support vectors by class, and a decision value
 * sum dual_coef_i K(support_vector_i, x) + intercept that is positive for the second class. */
struct svm_model {
    struct svm_kernel kernel;
    int class_count;
    const int *support_counts; /* for each class */
    const int *support;        /* the training row of each support vector */
    struct matrix support_vectors;
    struct matrix dual_coef; /* dense, with class_count - 1 rows */
    struct vector intercept; /* for each pair of classes */
};

struct svm_result {
    struct outcome outcome;
    struct svm_model model;
    double objective;
    double violation; /* of the optimality conditions, by the model's own predictions */
};

/* Running out of time is a status, not an error. */
enum error_code svm_train(const struct svm_problem *problem, const struct svm_options *options,
                          const struct task *task, struct svm_result *result);

/* Checks a model that svm_train() did not just make. Errors point into "/model". */
enum error_code svm_model_check(const struct svm_model *model, struct error *error);

/* A model made ready to predict. It points into the model's arrays and never changes, so threads
 * may share it. */
struct svm_predictor;

enum error_code svm_predictor_create(const struct svm_model *model, struct arena *arena,
                                     const struct svm_predictor **predictor);

struct svm_prediction {
    int *labels;
    double *decision_values; /* one for each row */
};

enum error_code svm_predict(const struct svm_predictor *predictor, const struct matrix *X,
                            const struct task *task, struct svm_prediction *prediction);
