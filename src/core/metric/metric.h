/* Metric learning. With D(i,j) = (x_i - x_j)'A(x_i - x_j), over positive semidefinite A,
 *
 *     minimise  sum D(i,j)  +  push * sum max(0, 1 + D(i,j) - D(i,k))
 *
 * where k runs over the other groups, and j over the targets of i: its whole group, i included, or
 * its nearest neighbours in it (Weinberger and Saul, 2009). Every entry of X must be finite. */
#pragma once

#include "core/base/outcome.h"
#include "core/base/task.h"
#include "core/linalg/matrix.h"

enum { METRIC_MOST_FEATURES = 1000, METRIC_MOST_POINTS = 200000, METRIC_MOST_NEIGHBORS = 1000 };

struct metric_problem {
    struct matrix X;  /* one point in each row */
    const int *group; /* of each point, below group_count */
    int group_count;
    double push;
    int neighbors; /* zero for the whole group */
};

#define METRIC_DEFAULT_TOLERANCE 1e-6
#define METRIC_DEFAULT_MAX_ITERATIONS 2000

struct metric_options {
    double tolerance; /* on the gap over max(1, objective) */
    int max_iterations;
};

/* L is upper triangular with a nonnegative diagonal, and L'L = A. */
struct metric_model {
    struct matrix A, L;
    int rank;
};

struct metric_result {
    struct outcome outcome;
    struct metric_model model;
    double objective;   /* of model.A, on the points as they were given */
    double lower_bound; /* from a dual feasible point */
    double triplets;
    /* The share of points whose nearest other point is in their group; NAN if time ran out. */
    double accuracy_before, accuracy_after;
};

/* Running out of time is a status, not an error. */
enum error_code metric_learn(const struct metric_problem *problem,
                             const struct metric_options *options, const struct task *task,
                             struct metric_result *result);

/* Checks a model that metric_learn() did not just make. Errors point into "/model". */
enum error_code metric_model_check(const struct metric_model *model, const struct task *task);

/* Maps each row x of X to Lx, or if components is positive to that many leading principal
 * directions of the metric, each times the root of its eigenvalue. *out is dense. */
enum error_code metric_transform(const struct metric_model *model, const struct matrix *X,
                                 int components, const struct task *task, struct matrix *out);
