#include "core/qp/outline.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/select.h"
#include "core/linalg/vector.h"

/* Lists the columns that a block uses, and leaves their squared norms in squares. Returns how many.
 */
VECTORISED static int sum_squares(const struct matrix *B, struct qp_block block, double *squares,
                                  int *columns)
{
    int count = 0;
    for (int r = block.first; r < block.first + block.size; r++) {
        const struct row row = matrix_row(B, r);
        for (int j = 0; !row.index && j < row.count; j++)
            squares[j] += row.values[j] * row.values[j];
        for (int k = 0; row.index && k < row.count; k++) {
            const double square = row.values[k] * row.values[k];
            columns[count] = row.index[k];
            count += squares[row.index[k]] == 0 && square > 0;
            squares[row.index[k]] += square;
        }
    }
    for (int j = 0; !B->start && j < B->cols; j++) {
        columns[count] = j;
        count += squares[j] > 0;
    }
    return count;
}

static enum error_code condense(const struct qp_data *data, const struct matrix *B,
                                struct arena *arena, struct matrix *out)
{
    const size_t most =
        1 + (size_t)smaller((double)matrix_stored(B), (double)data->block_count * B->cols);
    int *rows = ARENA_NEW(arena, int, most), *columns = ARENA_NEW(arena, int, most), count = 0;
    double *norms = ARENA_NEW(arena, double, most), *squares = ARENA_ZEROED(arena, double, B->cols);
    TRY(arena_status(arena));
    for (int b = 0; b < data->block_count; b++)
        for (const int end = count + sum_squares(B, data->blocks[b], squares, columns + count);
             count < end; count++) {
            rows[count] = b;
            norms[count] = sqrt(squares[columns[count]]);
            squares[columns[count]] = 0;
        }
    return matrix_from_triplets(data->block_count, B->cols,
                                (struct triplets){count, rows, columns, norms}, arena, out);
}

enum error_code qp_outline_rows(const struct qp_data *data, const struct matrix *top,
                                const struct matrix *B, struct arena *arena, struct matrix *out)
{
    *out = *top;
    if (data->block_count == 0)
        return ERR_NONE;
    struct matrix condensed;
    const int rows = top->rows + data->block_count, most = larger_int(rows, top->cols);
    int *all = ARENA_NEW(arena, int, most);
    TRY(condense(data, B, arena, &condensed));
    for (int k = 0; k < most; k++)
        all[k] = k;
    return matrix_select((struct selection){top, &condensed, rows, top->cols, all, all}, arena,
                         out);
}

/* By the minors of order one and two. */
static bool may_be_semidefinite(int order, const double *c)
{
    bool may = true;
    for (const double *column = c; order > 0; column += order--) {
        const double *diagonal = column;
        for (int i = 0; i < order; diagonal += order - i, i++)
            may &= *column >= 0 && column[i] * column[i] <= *column * *diagonal;
    }
    return may;
}

void qp_outline_limits(const struct qp_data *data, const struct matrix *outline, const double *c,
                       double *lower, double *upper)
{
    for (int b = 0, r = outline->rows - data->block_count; b < data->block_count; b++, r++) {
        const struct qp_block block = data->blocks[b];
        const double *own = c + block.first, norm = sqrt(vector_dot(block.size, own, own));
        const bool inside =
            block.order ? may_be_semidefinite(block.order, own) : M_SQRT2 * own[0] >= norm;
        lower[r] = -INFINITY;
        upper[r] = row_is_zero(matrix_row(outline, r)) ? 0 : inside ? norm : -norm;
    }
}
