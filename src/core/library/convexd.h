/* convexd's solvers as a C library: quadratic and cone programs, support vector machines and metric
 * learning. The fields have the names and meanings that they have over HTTP.
 *
 * Each function returns one new object, which owns all that it points to and is released by
 * convexd_free(). It returns NULL on failure, and then fills *error. The settings and the error may
 * be NULL. Any thread may call, and objects never change, so threads may share them.
 *
 * The solvers spread their own work, so a call sets OpenBLAS to one thread for the whole process.
 * METIS, which orders large sparse problems, takes over SIGTERM and rand() while it runs. Both are
 * put back, but a program that must catch SIGTERM at any time should block it and use sigwait().
 */
#ifndef CONVEXD_H
#define CONVEXD_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stored by rows. Dense if start is NULL: entry (i, j) is values[i * cols + j]. Otherwise row i is
 * values[start[i] .. start[i + 1]) in the columns index[...], which rise strictly, and start[0] is
 * zero. A matrix without rows is left out. */
struct convexd_matrix {
    int rows, cols;
    const double *values;
    const int *start, *index;
};

/* Zero stands for the default of each. */
struct convexd_settings {
    double tolerance;
    double absolute_tolerance; /* for quadratic and cone programs, instead of the relative test */
    int max_iterations;
    int threads;         /* 1 */
    double time_limit;   /* in seconds; none */
    size_t memory_limit; /* in bytes; the machine's memory */
    /* Called as the solver goes, from any of its threads. Returning false cancels the call. */
    bool (*progress)(void *context, int iteration, double objective, double gap);
    void *context;
};

enum convexd_failure {
    CONVEXD_INVALID = 1,
    CONVEXD_NO_MEMORY,
    CONVEXD_CANCELLED, /* by progress, or by the time limit in a call that has no status */
    CONVEXD_SERIAL_BLAS,
};

struct convexd_error {
    enum convexd_failure failure;
    char pointer[160]; /* the culprit, such as "/G/3" */
    char message[512]; /* the cause and the cure */
};

enum convexd_status {
    CONVEXD_OPTIMAL, /* checked against the data as given */
    CONVEXD_INFEASIBLE,
    CONVEXD_UNBOUNDED,
    CONVEXD_INACCURATE,
    CONVEXD_TIME_LIMIT,
    CONVEXD_ITERATION_LIMIT,
};

struct convexd_outcome {
    enum convexd_status status;
    int iterations;
    const char *const *warnings; /* ends with NULL */
};

const char *convexd_version(void);

/* Takes any object that this library returned, or NULL. */
void convexd_free(const void *object);

/* Minimise x'Px/2 + q'x subject to h - Gx in K, Ax = b and lb <= x <= ub. */

/* A vector that is NULL is left out. "No bound" is INFINITY in h and ub, and -INFINITY in lb. */
struct convexd_vectors {
    const double *q, *h, *b, *lb, *ub;
};

struct convexd_problem {
    int variables;
    struct convexd_matrix P, G, A; /* P with both triangles */
    struct convexd_vectors vectors;
    /* The last rows of G: second-order cones of these sizes, and then semidefinite blocks of these
     * orders, each whole and by columns. The rows before them are inequalities. */
    int second_order_count, semidefinite_count;
    const int *second_order, *semidefinite;
};

struct convexd_multipliers {
    const double *y, *z, *z_lb, *z_ub;
};

enum convexd_constraint_kind { CONVEXD_ROW_OF_G, CONVEXD_ROW_OF_A, CONVEXD_LB, CONVEXD_UB };

struct convexd_constraint {
    enum convexd_constraint_kind kind;
    int index;
};

struct convexd_solution {
    struct convexd_outcome outcome;

    /* Unless the status is infeasible or unbounded, when x is NULL: */
    const double *x, *s;
    struct convexd_multipliers multipliers;
    double objective, dual_objective;
    double primal_residual, dual_residual, gap;

    /* If infeasible: */
    struct convexd_multipliers certificate;
    int conflict_size;
    const struct convexd_constraint *conflict;

    /* If unbounded: */
    const double *ray;
};

const struct convexd_solution *convexd_solve(const struct convexd_problem *problem,
                                             const struct convexd_settings *settings,
                                             struct convexd_error *error);

/* A problem that is checked and analysed once, to be solved with many vectors. It is the one object
 * that points into the caller's arrays, so they must outlive it, unchanged. */
struct convexd_plan;

const struct convexd_plan *convexd_prepare(const struct convexd_problem *problem,
                                           const struct convexd_settings *settings,
                                           struct convexd_error *error);

/* Solves with the vectors that changes holds, if any, in place of the problem's own. */
const struct convexd_solution *convexd_solve_plan(const struct convexd_plan *plan,
                                                  const struct convexd_vectors *changes,
                                                  const struct convexd_settings *settings,
                                                  struct convexd_error *error);

/* Support vector machines. */

enum convexd_svm_type { CONVEXD_CLASSIFICATION, CONVEXD_REGRESSION, CONVEXD_ONE_CLASS };

enum convexd_kernel {
    CONVEXD_RBF,
    CONVEXD_LINEAR,
    CONVEXD_POLY,
    CONVEXD_SIGMOID,
    CONVEXD_PRECOMPUTED,
};

struct convexd_svm_problem {
    enum convexd_svm_type type;
    enum convexd_kernel kernel;
    struct convexd_matrix X;     /* one sample in each row */
    const int *labels;           /* classification: for each row, from 0 to class_count - 1 */
    const double *targets;       /* regression: for each row */
    const double *sample_weight; /* for each row, or NULL */
    const double *class_weight;  /* for each class, or NULL */
    int class_count;
    int degree;   /* zero for 3 */
    double C;     /* zero for 1 */
    double gamma; /* zero for "scale" */
    double nu;    /* positive for the nu form */
    double coef0;
    double epsilon; /* zero is zero, and not the 0.1 that it is when left out over HTTP */
    bool scale, probability;
    bool tune; /* choose whichever of C and gamma is zero by cross-validation */
};

/* Order, layout and signs are scikit-learn's. */
struct convexd_svm {
    struct convexd_outcome outcome;
    double objective, gamma;
    double tuned_C, tuned_score; /* with tune */
    int class_count, support_count;
    const int *classes; /* the labels that have any weight, in rising order */
    const int *support; /* rows of X */
    struct convexd_matrix dual_coef;
    const double *intercept; /* for each pair of classes, or one */
};

struct convexd_prediction {
    const int *labels; /* for one class, 1 inside and -1 outside; NULL in a regression */
    struct convexd_matrix decision_values; /* in a regression, the predictions */
    struct convexd_matrix probabilities;   /* if the machine was trained with them */
};

const struct convexd_svm *convexd_svm_train(const struct convexd_svm_problem *problem,
                                            const struct convexd_settings *settings,
                                            struct convexd_error *error);

const struct convexd_prediction *convexd_svm_predict(const struct convexd_svm *svm,
                                                     const struct convexd_matrix *X,
                                                     const struct convexd_settings *settings,
                                                     struct convexd_error *error);

/* Metric learning. */

struct convexd_metric_problem {
    struct convexd_matrix X; /* one point in each row */
    const int *groups;       /* for each row, from 0 to group_count - 1 */
    int group_count;
    int neighbors; /* zero for the whole group */
    double push;   /* zero for 1 */
};

struct convexd_metric {
    struct convexd_outcome outcome;
    double objective, lower_bound;
    struct convexd_matrix A, L; /* dense, with L'L = A */
    int rank;
};

const struct convexd_metric *convexd_metric_learn(const struct convexd_metric_problem *problem,
                                                  const struct convexd_settings *settings,
                                                  struct convexd_error *error);

/* Maps each row x to Lx, or to that many leading directions if components is positive. */
const struct convexd_matrix *convexd_metric_transform(const struct convexd_metric *metric,
                                                      const struct convexd_matrix *X,
                                                      int components,
                                                      const struct convexd_settings *settings,
                                                      struct convexd_error *error);

#ifdef __cplusplus
}
#endif

#endif
