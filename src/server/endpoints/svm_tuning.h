/* The field tune of a request, and the field tuning of its reply. */
#pragma once

#include "core/svm/svm.h"
#include "server/codec/fields.h"

static inline bool svm_problem_has_C(const struct svm_problem *problem)
{
    return problem->type == SVM_REGRESSION ||
           (problem->type == SVM_CLASSIFICATION && problem->nu == 0);
}

static inline bool svm_kernel_has_gamma(enum svm_kernel_kind kind)
{
    return kind != SVM_LINEAR && kind != SVM_PRECOMPUTED;
}

struct tune {
    bool wanted;
    struct svm_grid grid;
};

/* true, false, or an object with the grid. */
extern const struct field_type type_tune;

struct tuning_report {
    struct svm_tuning found;
    struct list scores;
};

extern const struct schema tuning_report_schema;

enum error_code tuning_report_create(const struct svm_problem *problem,
                                     const struct svm_tuning *tuning, struct arena *arena,
                                     struct tuning_report *report);
