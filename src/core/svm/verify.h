/* The check that every solver's multipliers go through. It builds their model and lets it predict
 * the training rows as they were given, so it shares no matrix with a solver. */
#pragma once

#include "core/svm/svm.h"

struct verdict {
    double intercept;
    double violation; /* LIBSVM's measure (Fan, Chen and Lin, 2005) */
    double objective; /* the dual, as a minimum */
    double primal;    /* |w|^2 / 2 + C * the sum of hinge losses */
};

/* The best multipliers offered so far: any that pass, else those with the least primal objective.
 */
struct verifier {
    const struct svm_problem *problem;
    struct task task; /* without the deadline: the last point must be checked too */
    double tolerance;
    double *alpha;
    struct verdict verdict;
    bool passed;
};

/* Starts from alpha = 0. */
enum error_code verifier_create(const struct svm_problem *problem, double tolerance,
                                const struct task *task, struct verifier *verifier);

/* Makes alpha feasible in place, checks it, and keeps it if it is the best. */
enum error_code verifier_offer(struct verifier *verifier, double *alpha);
