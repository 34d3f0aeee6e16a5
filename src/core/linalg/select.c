#include "core/linalg/select.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <string.h>

static struct row selected_row(const struct selection *s, int i)
{
    const int r = s->rows[i];
    return r < s->top->rows ? matrix_row(s->top, r) : matrix_row(s->bottom, r - s->top->rows);
}

VECTORISED static void scale_dense_row(int count, const double *from, double factor,
                                       const double *scales, double *to)
{
#pragma omp simd
    for (int j = 0; j < count; j++)
        to[j] = from[j] * factor * scales[j];
}

static void copy_dense(const struct selection *s, const int *renamed, double *values)
{
    const int count = s->column_count;
    for (int i = 0; i < s->row_count; i++, values += count) {
        const struct row row = selected_row(s, i);
        if (row.index) {
            vector_fill(count, 0, values);
            for (int k = 0; k < row.count; k++)
                if (renamed[row.index[k]] >= 0)
                    values[renamed[row.index[k]]] = row.values[k];
        } else if (row.count == count) {
            vector_copy(count, row.values, values);
        } else {
            for (int j = 0; j < count; j++)
                values[j] = row.values[s->columns[j]];
        }
    }
}

static void copy_sparse(const struct selection *s, const int *renamed, int *start, int *index,
                        double *values)
{
    int count = start[0] = 0;
    for (int i = 0; i < s->row_count; start[++i] = count) {
        const struct row row = selected_row(s, i);
        for (int k = 0; k < row.count; k++) {
            index[count] = renamed[row_column(row, k)];
            values[count] = row.values[k];
            count += (index[count] >= 0) & (row.values[k] != 0);
        }
    }
}

enum error_code matrix_select(struct selection s, struct arena *arena, struct matrix *out)
{
    if (s.column_count == s.top->cols && s.row_count == s.top->rows && s.row_count > 0 &&
        s.rows[s.row_count - 1] == s.row_count - 1) {
        *out = *s.top;
        return ERR_NONE;
    }
    int *renamed = ARENA_NEW(arena, int, s.top->cols);
    TRY(arena_status(arena));
    memset(renamed, -1, s.top->cols * sizeof *renamed);
    for (int j = 0; j < s.column_count; j++)
        renamed[s.columns[j]] = j;
    size_t most = 0;
    for (int i = 0; i < s.row_count; i++)
        most += smaller_int(selected_row(&s, i).count, s.column_count);
    const size_t area = (size_t)s.row_count * s.column_count;
    const bool dense = (double)most > MATRIX_DENSE_SHARE * (double)area;
    double *values = ARENA_NEW(arena, double, dense ? area : most + 1);
    int *start = dense ? NULL : ARENA_NEW(arena, int, (size_t)s.row_count + 1);
    int *index = dense ? NULL : ARENA_NEW(arena, int, int_count(most + 1));
    TRY(arena_status(arena));
    *out = (struct matrix){s.row_count, s.column_count, values, start, index};
    if (dense)
        copy_dense(&s, renamed, values);
    else
        copy_sparse(&s, renamed, start, index, values);
    return ERR_NONE;
}

enum error_code matrix_pick_rows(const struct matrix *M, int count, const int *rows,
                                 struct arena *arena, struct matrix *out)
{
    size_t stored = 0;
    for (int i = 0; i < count; i++)
        stored += matrix_row(M, rows[i]).count;
    double *values = ARENA_NEW(arena, double, stored);
    int *start = M->start ? ARENA_ZEROED(arena, int, (size_t)count + 1) : NULL;
    int *index = M->start ? ARENA_NEW(arena, int, stored) : NULL;
    TRY(arena_status(arena));
    *out = (struct matrix){count, M->cols, values, start, index};
    for (int i = 0; i < count; i++) {
        const struct row row = matrix_row(M, rows[i]);
        memcpy(values, row.values, row.count * sizeof *values);
        values += row.count;
        if (start && index && row.index) {
            memcpy(index + start[i], row.index, row.count * sizeof *index);
            start[i + 1] = start[i] + row.count;
        }
    }
    return ERR_NONE;
}

static bool changes_nothing(const struct matrix *M, const double *row_scales,
                            const double *column_scales)
{
    bool nothing = true;
    for (int i = 0; i < M->rows && nothing && M->cols > 0; i++)
        nothing = row_scales[i] * column_scales[0] == 1;
    for (int j = 0; j < M->cols && nothing; j++)
        nothing = column_scales[j] == column_scales[0];
    return nothing;
}

enum error_code matrix_scale(struct matrix *M, bool shared, const double *row_scales,
                             const double *column_scales, struct arena *arena)
{
    if (changes_nothing(M, row_scales, column_scales))
        return ERR_NONE;
    double *scaled = shared ? ARENA_NEW(arena, double, matrix_stored(M)) : (double *)M->values;
    TRY(arena_status(arena));
    for (int i = 0; i < M->rows; i++) {
        const struct row row = matrix_row(M, i);
        double *to = scaled + (row.values - M->values);
        if (!row.index)
            scale_dense_row(row.count, row.values, row_scales[i], column_scales, to);
        for (int k = 0; k < row.count && row.index; k++)
            to[k] = row.values[k] * row_scales[i] * column_scales[row.index[k]];
    }
    M->values = scaled;
    return ERR_NONE;
}
