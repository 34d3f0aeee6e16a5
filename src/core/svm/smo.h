/* Sequential minimal optimisation of a small dual in float32, with second-order selection of the
 * pair (Fan, Chen and Lin, 2005). */
#pragma once

#include "core/svm/basis.h"
#include "core/svm/dual.h"

struct working_set {
    const struct dual *dual;
    enum precision precision; /* of the kernel values, before they are stored */
    int count;
    const int *variables;
    const double *wanted; /* minus the gradient of each, less a level near their middle */
};

struct smo_run {
    double tolerance;
    long max_steps;
    /* Results: */
    long steps;
    int rows_computed;
    bool converged;
};

/* Moves the working set's entries of beta. Takes its memory from the task's arena. */
enum error_code smo_solve(const struct working_set *set, const struct task *task, double *beta,
                          struct smo_run *run);
