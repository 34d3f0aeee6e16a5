/* Arrays as little-endian bytes in base64, row by row. */
#pragma once

#include "server/codec/schema.h"

enum dtype { DTYPE_FLOAT64, DTYPE_FLOAT32, DTYPE_INT32, DTYPE_INT64 };

extern const struct schema packed_schema;

/* Whether an object is meant as a packed array rather than a sparse one. */
bool is_packed(const struct json *object);

enum error_code packed_read(const struct json *json, const struct reader *reader,
                            struct numbers *out);

void packed_write(struct writer *writer, enum dtype dtype, const void *values, const int *shape,
                  int rank);
