/* Sparse matrices, as triplets or compressed by rows or columns. */
#pragma once

#include "core/linalg/matrix.h"
#include "server/codec/schema.h"

/* A sparse shape costs memory and time that no bytes of the body pay for. */
enum { SPARSE_MAX_DIMENSION = 20000000 };

extern const struct schema triplets_schema, compressed_schema;

enum error_code sparse_read(const struct json *json, const struct reader *reader,
                            struct matrix *out);

/* In the compressed form, by rows. */
void sparse_write(struct writer *writer, const struct matrix *M);
