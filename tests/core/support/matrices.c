#include "support/matrices.h"

#include "core/linalg/product.h"

struct matrix random_matrix(struct fixture *fixture, int rows, int cols, double density)
{
    double *values = random_normals(fixture, (size_t)rows * cols);
    for (size_t k = 0; k < (size_t)rows * cols; k++)
        values[k] = random_uniform(fixture) < density ? values[k] : 0;
    return (struct matrix){rows, cols, .values = values};
}

struct matrix gram_of(struct fixture *fixture, const struct matrix *M)
{
    const size_t n = M->cols;
    double *values = ARENA_ZEROED(&fixture->arena, double, n *n);
    for (int i = 0; i < M->rows; i++)
        for (int j = 0; j < M->cols; j++)
            if (matrix_at(M, i, j) != 0)
                row_add(matrix_row(M, i), matrix_at(M, i, j), values + j * n);
    return (struct matrix){M->cols, M->cols, .values = values};
}

struct matrix sparse_copy(struct fixture *fixture, const struct matrix *M)
{
    int *start = ARENA_ZEROED(&fixture->arena, int, (size_t)M->rows + 1);
    int *index = ARENA_NEW(&fixture->arena, int, matrix_stored(M));
    double *values = ARENA_NEW(&fixture->arena, double, matrix_stored(M));
    for (int i = 0, count = 0; i < M->rows; start[++i] = count)
        for (int j = 0; j < M->cols; j++)
            if (matrix_at(M, i, j) != 0) {
                index[count] = j;
                values[count++] = matrix_at(M, i, j);
            }
    return (struct matrix){M->rows, M->cols, values, start, index};
}
