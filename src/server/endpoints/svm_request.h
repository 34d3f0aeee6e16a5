/* The arguments of POST /svm/train, and the problem that they pose. */
#pragma once

#include "server/endpoints/svm_class_weight.h"
#include "server/endpoints/svm_model.h"
#include "server/endpoints/svm_tuning.h"

struct svm_request {
    struct svm_problem problem; /* its table reads a part, and svm_request_validate() the rest */
    struct labelled data;
    struct number_or_keyword gamma;
    struct class_weight class_weight;
    int seed;
    struct tune tune;
    enum svm_solver solver;
    struct svm_limits {
        double tolerance, time_limit;
        int max_iterations;
    } options;
    struct delivery delivery;
    struct {
        bool C, epsilon, gamma, class_weight;
    } sent;
};

extern const struct schema svm_request_schema;
extern const char *const SVM_SOLVER_NAMES[];

/* An endpoint's validate function. */
enum error_code svm_request_validate(void *input, struct call *call);

/* Adds a warning for each field that was sent but plays no part in this problem. */
void svm_request_warn_of_unused(const struct svm_request *request, struct arena *arena,
                                struct warnings *warnings);
