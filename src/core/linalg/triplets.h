/* A sparse matrix whose entries are listed one by one, in any order. */
#pragma once

#include "core/linalg/matrix.h"

#include <limits.h>
#include <stdint.h>

struct triplet_list {
    int count;
    int *rows, *cols;
    double *values;
};

static inline enum error_code triplet_list_create(size_t most, struct arena *arena,
                                                  struct triplet_list *list)
{
    most = most < INT_MAX / 2 ? most : SIZE_MAX;
    *list = (struct triplet_list){0, ARENA_NEW(arena, int, most), ARENA_NEW(arena, int, most),
                                  ARENA_NEW(arena, double, most)};
    return arena_status(arena);
}

static inline void triplet_list_add(struct triplet_list *list, int i, int j, double value)
{
    list->rows[list->count] = i;
    list->cols[list->count] = j;
    list->values[list->count++] = value;
}

/* Entries in the same place are summed, and zeros are kept. */
static inline enum error_code triplet_list_assemble(const struct triplet_list *list, int rows,
                                                    int cols, struct arena *arena,
                                                    struct matrix *out)
{
    return matrix_from_triplets(
        rows, cols, (struct triplets){list->count, list->rows, list->cols, list->values}, arena,
        out);
}
