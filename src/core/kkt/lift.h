/* Matrices G = u u' - v v', packed as the semidefinite cone packs them, as the columns of a panel.
 */
#pragma once

#include "core/base/task.h"
#include "core/linalg/panel.h"

/* differences holds u and then v for each of count matrices. out gets them one after another. */
void lift_differences(int order, int count, const double *differences,
                      const struct panel_ops *precision, const struct task *task, void *out);
