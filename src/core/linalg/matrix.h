/* The matrices and vectors that the core is given: read-only views of someone else's memory. */
#pragma once

#include "core/base/arena.h"

/* Below this share of nonzeros, sparse products beat vectorised dense ones. */
#define MATRIX_DENSE_SHARE 0.4

struct vector {
    int size;
    const double *values;
};

/* Stored by rows. Dense if start is NULL: entry (i, j) is values[i * cols + j]. Otherwise row i is
 * values[start[i] .. start[i + 1]) in the columns index[...], which rise strictly. */
struct matrix {
    int rows;
    int cols;
    const double *values;
    const int *start;
    const int *index;
};

/* One row of either kind. Entry k lies in column row_column(row, k). */
struct row {
    int count;
    const double *values;
    const int *index;
};

static inline struct row matrix_row(const struct matrix *M, int i)
{
    if (!M->start)
        return (struct row){M->cols, M->values + (size_t)i * M->cols, NULL};
    const int first = M->start[i];
    return (struct row){M->start[i + 1] - first, M->values + first, M->index + first};
}

static inline int row_column(struct row row, int k)
{
    return row.index ? row.index[k] : k;
}

/* Walks two rows together, through each column in which either has an entry. */
struct row_pair {
    struct row first, second;
    int in_first, in_second; /* the entries passed so far */
    int column;
    double first_entry, second_entry;
};

/* False at the end. */
bool row_pair_next(struct row_pair *rows);

/* The first entry that lies in column j or beyond; row.count if there is none. */
int row_find(struct row row, int j);

/* A view of count rows from first on. Only matrix_row() and the products can take a sparse one. */
static inline struct matrix matrix_rows(const struct matrix *M, int first, int count)
{
    if (!M->start)
        return (struct matrix){count, M->cols, .values = M->values + (size_t)first * M->cols};
    return (struct matrix){count, M->cols, M->values, M->start + first, M->index};
}

/* The number of stored entries. */
static inline size_t matrix_stored(const struct matrix *M)
{
    return M->start ? (size_t)(M->start[M->rows] - M->start[0]) : (size_t)M->rows * M->cols;
}

/* Entries in any order; those in the same place are summed. Indices must be in range. */
struct triplets {
    int count;
    const int *rows;
    const int *cols;
    const double *values;
};

enum error_code matrix_from_triplets(int rows, int cols, struct triplets entries,
                                     struct arena *arena, struct matrix *out);

/* A sparse matrix without entries. A lack of memory shows in arena_status(). */
struct matrix matrix_of_zeros(int rows, int cols, struct arena *arena);

/* The transpose, in the same kind of storage. A sparse M may have unsorted rows. */
enum error_code matrix_transpose(const struct matrix *M, struct arena *arena, struct matrix *out);

/* M in dense storage, which shares M's memory if it is dense already. */
enum error_code matrix_to_dense(const struct matrix *M, struct arena *arena, struct matrix *out);

/* M in the storage that its content calls for: dense if most entries are nonzero, and otherwise
 * sparse without stored zeros. Shares M's memory where nothing has to change. */
enum error_code matrix_compact(const struct matrix *M, struct arena *arena, struct matrix *out);

/* Entry (i, j). */
double matrix_at(const struct matrix *M, int i, int j);
