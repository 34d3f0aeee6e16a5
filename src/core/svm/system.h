/* A dual's kernel as a back end of the interior-point loop, in the variables x = beta / unit. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/svm/dual.h"

/* The back end for P = diag(root) K diag(root), with the rows E. */
enum error_code system_create(const struct dual *dual, const double *root, const struct matrix *E,
                              const struct task *task, struct kkt *kkt);

/* Rough figures for the cheaper of the dense and the low-rank back end. */
struct system_size {
    bool low_rank;
    double nanoseconds_per_iteration, bytes;
};

struct system_size system_size_of(const struct dual *dual);
