/* Typical sizes that do not depend on what presolve leaves. */
#pragma once

#include "core/qp/data.h"

/* Balanced units for the variables and then the rows of the whole problem. */
enum error_code qp_find_units(const struct qp_data *data, struct arena *arena, double **units);
