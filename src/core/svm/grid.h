/* The values that tuning tries. */
#pragma once

#include "core/svm/training.h"

/* Fills in what the problem's grid leaves out, and checks it. The values of C rise. */
enum error_code grid_choose(const struct training *training, const struct task *task,
                            struct vector *chosen_C, struct vector *chosen_gamma);
