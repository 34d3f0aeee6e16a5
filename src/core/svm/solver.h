/* The ways to solve a dual. Each starts from the verifier's latest point, offers it what it finds,
 * and stops once an offer passes. Running out of time or of iterations is no error. */
#pragma once

#include "core/svm/verify.h"

struct effort {
    int max_iterations; /* these and the count below run on through several solvers */
    long iterations;
    double patience; /* the work, in rough nanoseconds, after which a first-order solver gives up */
    bool out_of_time; /* a solver stopped early to leave time for the check */
};

/* Sequential minimal optimisation on working sets. */
enum error_code solve_by_decomposition(struct verifier *verifier, const struct task *task,
                                       struct effort *effort);

/* Coordinate descent that keeps the weight vector of a linear kernel. */
enum error_code solve_by_coordinates(struct verifier *verifier, const struct task *task,
                                     struct effort *effort);

/* The interior-point loop, on the kernel matrix or, if that is cheaper, on a linear kernel's rows.
 */
enum error_code solve_by_interior_point(struct verifier *verifier, const struct task *task,
                                        struct effort *effort);

/* Its rough nanoseconds, or INFINITY if it does not apply or would not fit. */
double interior_point_work(const struct dual *dual, const struct memory_budget *budget);
