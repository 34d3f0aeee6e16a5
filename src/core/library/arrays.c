#include "core/library/arrays.h"

#include <math.h>

static enum error_code check_row(const struct matrix *M, int i, const char *pointer,
                                 struct error *error)
{
    const struct row row = matrix_row(M, i);
    for (int k = 0; k < row.count; k++) {
        const int j = row_column(row, k);
        if (j >= M->cols || j <= (k ? row_column(row, k - 1) : -1))
            return error_invalid(error, pointer,
                                 "Row %d of %s has the column %d. Give each row rising columns "
                                 "from 0 to %d.",
                                 i, pointer + 1, j, M->cols - 1);
        if (!isfinite(row.values[k]))
            return error_invalid(error, pointer, "%s[%d][%d] is %g. Give finite numbers.",
                                 pointer + 1, i, j, row.values[k]);
    }
    return ERR_NONE;
}

enum error_code take_matrix(const struct convexd_matrix *M, const char *pointer,
                            struct error *error, struct matrix *out)
{
    *out = (struct matrix){M->rows, M->cols, M->values, M->start, M->index};
    if (M->rows > 0 && M->start && M->start[M->rows] == 0) { /* no entries, so perhaps no arrays */
        static const double no_values[1];
        *out = (struct matrix){M->rows, M->cols, no_values, M->start, M->start};
    }
    if (M->rows < 0 || M->cols < 0 || (M->rows > 0 && (!out->values || !out->start != !out->index)))
        return error_invalid(error, pointer,
                             "%s needs sizes that are not negative, values, and both or neither of "
                             "start and index.",
                             pointer + 1);
    for (int i = 0; M->start && i < M->rows; i++)
        if (M->start[0] != 0 || M->start[i + 1] < M->start[i])
            return error_invalid(error, pointer, "%s.start must begin with zero and never fall.",
                                 pointer + 1);
    for (int i = 0; i < M->rows; i++)
        TRY(check_row(out, i, pointer, error));
    return ERR_NONE;
}

struct convexd_matrix give_matrix(struct matrix M)
{
    return (struct convexd_matrix){M.rows, M.cols, M.values, M.start, M.index};
}

enum error_code take_vector(int size, const double *values, double no_bound, const char *pointer,
                            struct error *error, struct vector *out)
{
    *out = (struct vector){values && size > 0 ? size : 0, values};
    for (int i = 0; values && i < size; i++)
        if (!isfinite(values[i]) && values[i] != no_bound)
            return error_invalid(error, pointer, "%s[%d] is %g. Give a finite number%s.",
                                 pointer + 1, i, values[i],
                                 no_bound > 0   ? ", or INFINITY for no bound"
                                 : no_bound < 0 ? ", or -INFINITY for no bound"
                                                : "");
    return ERR_NONE;
}

enum error_code check_indices(int count, const int *indices, int end, const char *pointer,
                              struct error *error)
{
    if (count < 0 || (count > 0 && !indices))
        return error_invalid(error, pointer, "%s is missing, or its count is negative.",
                             pointer + 1);
    for (int i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= end)
            return error_invalid(error, pointer, "%s[%d] is %d. Give a number from 0 to %d.",
                                 pointer + 1, i, indices[i], end - 1);
    return ERR_NONE;
}

enum error_code check_count(int count, const char *pointer, struct error *error)
{
    if (count > 0)
        return ERR_NONE;
    return error_invalid(error, pointer, "%s is %d. It has no default: give the true count.",
                         pointer + 1, count);
}
