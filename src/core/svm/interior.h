/* The dual by the interior-point method, on the full kernel matrix. */
#pragma once

#include "core/svm/verify.h"

/* Offers multipliers to the verifier until some pass. Leaves in *outcome the iterations,
 * and the status that holds if none did. */
enum error_code interior_solve(struct verifier *verifier, int max_iterations,
                               const struct task *task, struct outcome *outcome);
