/* Putting the machines of all pairs together. */
#pragma once

#include "core/svm/machine.h"
#include "core/svm/training.h"

enum error_code model_assemble(const struct training *training, const struct machine *machines,
                               struct arena *arena, struct svm_model *model);

/* scikit-learn turns the one machine of two classes round, so that it is positive for the second.
 */
static inline double model_sign(int class_count)
{
    return class_count == 2 ? -1 : 1;
}
