/* Convex quadratic and cone programs:
 *
 *     minimise x'Px/2 + q'x   subject to   Gx <= h,  Ax = b,  lb <= x <= ub
 *
 * With dims, h - Gx lies in a product of cones instead of the nonnegative orthant alone.
 *
 * Every entry must be finite, except that "no bound" is INFINITY in h and ub and -INFINITY in lb.
 * Sizes, symmetry and convexity are checked here. */
#pragma once

#include "core/base/outcome.h"
#include "core/base/task.h"
#include "core/linalg/matrix.h"

/* A vector of size zero is left out. */
struct qp_vectors {
    struct vector q, h, b, lb, ub;
};

enum qp_triangle { QP_BOTH_TRIANGLES, QP_LOWER_TRIANGLE, QP_UPPER_TRIANGLE };

/* The rows of h - Gx: first nonnegative numbers, then second-order cones of the sizes listed, then
 * semidefinite matrices of the orders listed, each whole and by columns. No count is negative. */
struct qp_dims {
    int linear, second_order_count, semidefinite_count;
    const int *second_order, *semidefinite;
};

/* A matrix without rows is left out. */
struct qp_problem {
    struct matrix P, G, A;
    struct qp_vectors vectors;
    enum qp_triangle triangle;  /* the part of P that is read */
    bool repair;                /* project a P that is not convex, instead of refusing it */
    const struct qp_dims *dims; /* NULL if every row of G is linear */
};

#define QP_DEFAULT_TOLERANCE 1e-8
#define QP_DEFAULT_MAX_ITERATIONS 500

struct qp_options {
    double tolerance;
    double absolute_tolerance; /* if positive, it replaces the relative test */
    int max_iterations;
};

/* One for each row of A, each row of G, and each variable (twice). */
struct qp_multipliers {
    double *y, *z, *z_lb, *z_ub;
};

struct qp_residuals {
    double primal, dual, gap;
};

enum qp_constraint_kind { QP_ROW_OF_G, QP_ROW_OF_A, QP_LOWER_BOUND, QP_UPPER_BOUND };

/* A cone is named by its first row of G. */
struct qp_constraint {
    enum qp_constraint_kind kind;
    int index;
};

struct qp_result {
    struct outcome outcome;
    int variables, inequalities, equalities; /* the lengths of the arrays below */
    int conflict_size;

    /* Unless the status is infeasible or unbounded, when x is NULL: */
    double *x;
    double *s; /* h - Gx, INFINITY where there is no bound */
    struct qp_multipliers multipliers;
    double objective, dual_objective;
    struct qp_residuals residuals;

    /* If infeasible: */
    struct qp_multipliers certificate;
    struct qp_constraint *conflict;

    /* If unbounded: */
    double *ray;
};

/* The checked, scaled and analysed form of a problem. It lives in the arena of the task that made
 * it and points into the problem's arrays. It never changes, so threads may share it. */
struct qp_plan;

enum error_code qp_prepare(const struct qp_problem *problem, const struct task *task,
                           const struct qp_plan **out);

/* False if the deadline passed while the plan was made. Solving it then gives STATUS_TIME_LIMIT at
 * once, and it is not worth keeping. */
bool qp_plan_is_complete(const struct qp_plan *plan);

/* How far "repair" moved P, in the Frobenius norm and relative to that of P; zero if it did not. */
struct qp_repair {
    double distance, relative_distance, least_eigenvalue;
};

struct qp_repair qp_plan_repair(const struct qp_plan *plan);

/* Solves the plan's problem with the vectors that changes holds (it may be NULL) in place of its
 * own. Running out of time is a status, not an error. */
enum error_code qp_solve(const struct qp_plan *plan, const struct qp_vectors *changes,
                         const struct qp_options *options, const struct task *task,
                         struct qp_result *result);

/* ERR_INVALID if a vector in changes has another size than the plan's. */
enum error_code qp_check_changes(const struct qp_plan *plan, const struct qp_vectors *changes,
                                 struct error *error);

/* qp_solve() for each of count cases, on idle cores too. Errors point into "/cases". */
enum error_code qp_solve_batch(const struct qp_plan *plan, const struct qp_vectors *cases,
                               int count, const struct qp_options *options, const struct task *task,
                               struct qp_result *results);
