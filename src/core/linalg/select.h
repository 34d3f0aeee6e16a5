/* Copies of part of a matrix, and their scaling in place. */
#pragma once

#include "core/linalg/matrix.h"

/* Rows are numbered through top and then bottom, which may be NULL. columns rises. */
struct selection {
    const struct matrix *top, *bottom;
    int row_count, column_count;
    const int *rows, *columns;
    const double *row_scales, *column_scales; /* both or neither may be NULL */
};

/* The selected entries times their scales, in the storage that their density calls for. */
enum error_code matrix_select(struct selection selection, struct arena *arena, struct matrix *out);

/* Scales the entries of a matrix that matrix_select() made. */
void matrix_scale(struct matrix *M, const double *row_scales, const double *column_scales);
