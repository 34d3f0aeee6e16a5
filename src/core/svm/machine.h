/* One decision function, from choosing a solver for its dual to reading it off the answer. */
#pragma once

#include "core/svm/expansion.h"
#include "core/svm/verify.h"

struct machine {
    struct expansion expansion;
    double intercept;
    bool has_margin;   /* false if nu is so small that the classes' reduced hulls overlap */
    int constant_sign; /* 1 or -1 if it gives every training row that sign */
    struct verdict verdict;
    enum solve_status status;
    enum svm_solver solver;
    long iterations;
};

/* Solves from the verifier's latest point. The machine's arrays go to the task's arena. */
enum error_code machine_fit(const struct svm_problem *problem, const struct svm_options *options,
                            struct verifier *verifier, const struct task *task,
                            struct machine *machine);

/* Its values at some rows of the samples. */
enum error_code machine_decide(const struct machine *machine, const struct verifier *verifier,
                               int count, const int *rows, const struct task *task, double *values);
