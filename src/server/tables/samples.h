/* The field X: a matrix, or a table of JSON objects. */
#pragma once

#include "server/tables/table.h"

struct samples_sent {
    struct matrix matrix;
    struct table *table; /* or NULL */
};

extern const struct field_type type_samples;
extern const struct schema row_schema; /* only for describing */

#define FIELD_SAMPLES(...) \
    FIELD_OF(type_samples, struct samples_sent, "X", __VA_ARGS__, .json_only = true)
