/* Rows that are multiples of an earlier row, such as the two halves of l <= c'x <= u. */
#pragma once

#include "core/qp/data.h"

/* Row r is factor[r] times row leader[r]. A row without an earlier twin leads itself. */
struct twins {
    int *leader;
    double *factor;
};

enum error_code qp_find_twins(const struct qp_data *data, struct arena *arena, struct twins *twins);
