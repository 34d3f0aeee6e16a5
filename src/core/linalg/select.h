/* Parts and scalings of matrices. */
#pragma once

#include "core/linalg/matrix.h"

/* Rows are numbered through top and then bottom, which may be NULL. Both lists rise. */
struct selection {
    const struct matrix *top, *bottom;
    int row_count, column_count;
    const int *rows, *columns;
};

/* The selected entries, in the storage that their density calls for. If they are the whole of top,
 * they share its memory. */
enum error_code matrix_select(struct selection selection, struct arena *arena, struct matrix *out);

/* Whole rows in any order, in the storage that M has. */
enum error_code matrix_pick_rows(const struct matrix *M, int count, const int *rows,
                                 struct arena *arena, struct matrix *out);

/* Scales the rows and columns of what matrix_select() gave. shared says that M's values are not its
 * own, so that they are copied; it is left alone if every product of two scales is one. */
enum error_code matrix_scale(struct matrix *M, bool shared, const double *row_scales,
                             const double *column_scales, struct arena *arena);
