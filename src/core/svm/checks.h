/* What makes a training problem unanswerable, in the order in which it can be known. */
#pragma once

#include "core/svm/training.h"

enum { SVM_MOST_CLASSES = 1000 };

enum error_code check_problem(const struct svm_problem *problem, struct error *error);
enum error_code check_weighted_rows(const struct training *training, struct error *error);
enum error_code check_kernel_values(const struct samples *samples, const struct training *training,
                                    struct error *error);
enum error_code check_C(double C, const char *pointer, struct error *error);
