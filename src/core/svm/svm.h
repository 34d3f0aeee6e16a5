/* Support vector machines for classification, regression and novelty detection, posed as LIBSVM
 * poses them (Chang and Lin, 2011). docs/svm.md has the mathematics.
 *
 * Every number given must be finite. Sizes and ranges are checked here. */
#pragma once

#include "core/base/outcome.h"
#include "core/base/task.h"
#include "core/linalg/matrix.h"

enum svm_type { SVM_CLASSIFICATION, SVM_REGRESSION, SVM_ONE_CLASS };

enum svm_kernel_kind {
    SVM_RBF,         /* exp(-gamma |x - z|^2) */
    SVM_LINEAR,      /* x'z */
    SVM_POLY,        /* (gamma x'z + coef0)^degree */
    SVM_SIGMOID,     /* tanh(gamma x'z + coef0) */
    SVM_PRECOMPUTED, /* a row of X holds its kernel values with every training row */
};

enum { SVM_DEFAULT_DEGREE = 3 };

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

#define SVM_DEFAULT_FOLDS 5

/* The values to try. An empty list stands for a default one, where the parameter has any effect. */
struct svm_grid {
    struct vector C, gamma;
    double C_unit; /* if positive, it multiplies the default list of C */
    int folds;
};

struct svm_problem {
    enum svm_type type;
    struct matrix X;        /* one sample in each row */
    const int *row_numbers; /* what messages call the rows; NULL to count them */
    const int *labels;      /* classification: the class of each row, below class_count */
    int class_count;
    const double *targets;       /* regression: one for each row */
    struct vector sample_weight; /* may be empty. A row of weight zero is as good as absent */
    const double *class_weight;  /* one for each class, or NULL */
    bool balanced;               /* weigh each class inversely to its number of rows */
    struct svm_kernel kernel;
    enum svm_gamma_rule gamma_rule;
    double C, epsilon;
    double nu;                   /* positive for the nu form; zero means 0.5 for one class */
    bool scale;                  /* standardise the columns first */
    bool probability;            /* for classification */
    unsigned seed;               /* for the folds of probability and tune */
    const struct svm_grid *tune; /* may be NULL */
};

enum svm_solver { SVM_AUTO, SVM_INTERIOR_POINT, SVM_DECOMPOSITION };

#define SVM_DEFAULT_TOLERANCE 1e-3

struct svm_options {
    enum svm_solver solver;
    double tolerance;   /* on the largest violation of the optimality conditions */
    int max_iterations; /* for each pair of classes; zero for no limit */
};

/* Order, layout and signs are scikit-learn's. Support vectors are grouped by class. With two
 * classes the decision value is positive for the second; with more, that of the pair (i, j), i < j,
 * is positive for i. */
struct svm_model {
    enum svm_type type;
    struct svm_kernel kernel;
    int features;              /* the columns of X, in training and in prediction */
    int class_count;           /* zero unless the type is classification */
    const int *support_counts; /* for each class */
    int support_count;
    const int *support;            /* the training row of each support vector */
    struct matrix support_vectors; /* after scaling; without rows if the kernel is precomputed */
    struct matrix dual_coef;       /* dense, with class_count - 1 rows, or one */
    struct vector intercept;       /* for each pair of classes, or one */
    /* Empty, or for each pair: P(i | i or j) = 1 / (1 + exp(a f + b)), with f positive for i. */
    struct vector probability_a, probability_b;
    /* Empty, or for each feature: x becomes (x - offset) / spread. */
    struct vector offset, spread;
};

struct svm_score {
    double C, gamma;
    double score; /* weighted accuracy, or R^2, of all held-out rows; NAN if time ran out first */
};

struct svm_tuning {
    int count; /* zero without tune */
    const struct svm_score *scores;
    struct svm_score best;
    double baseline; /* of always guessing the weightiest class, or the mean */
    int folds;
};

struct svm_result {
    struct outcome outcome;
    enum svm_solver solver; /* interior point if it solved any pair of classes */
    struct svm_model model;
    const int *classes; /* the problem's number of each class of the model: those with any weight */
    double objective;   /* the dual, as a minimum, summed over the pairs */
    double violation;   /* of the optimality conditions, the largest over the pairs */
    struct svm_tuning tuning;
};

/* Running out of time is a status, not an error. */
enum error_code svm_train(const struct svm_problem *problem, const struct svm_options *options,
                          const struct task *task, struct svm_result *result);

/* Checks a model that svm_train() did not just make. support_counts must have class_count entries,
 * and support, which only a precomputed kernel needs, support_count. Errors point into "/model". */
enum error_code svm_model_check(const struct svm_model *model, struct error *error);

/* A model made ready to predict. It points into the model's arrays and never changes, so threads
 * may share it. */
struct svm_predictor;

enum error_code svm_predictor_create(const struct svm_model *model, struct arena *arena,
                                     const struct svm_predictor **out);

struct svm_prediction {
    int *labels; /* classification: the class; one class: 1 inside and -1 outside; else NULL */
    struct matrix decision_values; /* a column for each pair, or one; the answer of a regression */
    struct matrix probabilities;   /* a column for each class, if the model has them */
};

/* With many classes, decision_values is left empty unless it is wanted. */
enum error_code svm_predict(const struct svm_predictor *predictor, const struct matrix *X,
                            bool wants_decision_values, const struct task *task,
                            struct svm_prediction *prediction);
