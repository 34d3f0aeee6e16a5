#include "core/linalg/stack.h"

enum error_code stack_create(size_t rows, int cols, size_t entries, struct arena *arena,
                             struct stack *stack)
{
    stack->start = ARENA_ZEROED(arena, int, rows + 1);
    stack->index = ARENA_NEW(arena, int, entries + rows <= INT_MAX ? entries : SIZE_MAX);
    stack->values = ARENA_NEW(arena, double, entries);
    stack->matrix = (struct matrix){0, cols, stack->values, stack->start, stack->index};
    return arena_status(arena);
}

void stack_entry(struct stack *stack, int column, double value)
{
    if (value == 0)
        return;
    const int slot = stack->start[stack->matrix.rows]++;
    stack->index[slot] = column;
    stack->values[slot] = value;
}

void stack_row(struct stack *stack, struct row row, double sign)
{
    stack->start[stack->matrix.rows + 1] = stack->start[stack->matrix.rows];
    stack->matrix.rows++;
    for (int k = 0; k < row.count; k++)
        stack_entry(stack, row_column(row, k), sign * row.values[k]);
}
