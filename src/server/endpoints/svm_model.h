/* A support vector machine as it is returned, posted and stored. */
#pragma once

#include "core/svm/svm.h"
#include "server/endpoints/learning.h"

struct svm_record {
    struct svm_model model; /* its counts and lists of integers are read into the members below */
    struct labels classes;
    struct indices support_counts, support;
    struct preparation preparation;
};

/* What svm_model_kind prepares. */
struct svm_machine {
    enum svm_type type;
    struct labels classes;
    const struct svm_predictor *predictor;
    const struct preparation *preparation;
    int features;
};

extern const struct model_kind svm_model_kind;
extern const struct schema svm_record_schema;
extern const char *const SVM_TYPE_NAMES[];

/* kernel, degree and coef0 of a struct svm_kernel. gamma is not among them, since a request may
 * give a rule for it. */
extern const struct schema svm_kernel_schema;

static inline enum target_use svm_target_use(enum svm_type type)
{
    return type == SVM_CLASSIFICATION ? TARGET_LABELS
           : type == SVM_REGRESSION   ? TARGET_QUANTITIES
                                      : TARGET_UNUSED;
}

struct svm_record svm_record_of(const struct svm_model *model, struct labels classes);
