/* A sparse matrix that grows by rows. */
#pragma once

#include "core/linalg/matrix.h"

struct stack {
    struct matrix matrix;
    int *start, *index;
    double *values;
};

/* With room for so many rows and entries. */
enum error_code stack_create(size_t rows, int cols, size_t entries, struct arena *arena,
                             struct stack *stack);

/* Starts a row with the nonzeros of sign * row. */
void stack_row(struct stack *stack, struct row row, double sign);

/* Appends to the last row, unless the value is zero. */
void stack_entry(struct stack *stack, int column, double value);
