#include "server/tables/encode.h"

#include <limits.h>
#include <sys/param.h>

/* Up to this width, or this many features for each column, dense rows are the faster. */
enum { ALWAYS_DENSE = 64, DENSE_FEATURES_PER_COLUMN = 4 };

static inline double feature_of(const struct recipe_column *column, double value)
{
    const double filled = isnan(value) ? column->fill : value;
    return isnan(column->offset) ? filled : (filled - column->offset) / column->spread;
}

/* In blocks of rows that stay in the cache while each column is written across them. */
static void fill_dense(const struct recipe *recipe, const double *const *values, int rows,
                       size_t width, double *out)
{
    enum { BLOCK = 64 };
    for (int first = 0; first < rows; first += BLOCK) {
        const int last = MIN(rows, first + BLOCK);
        memset(out + first * width, 0, (last - first) * width * sizeof *out);
        double *feature = out;
        for (int c = 0; c < recipe->columns.count; c++) {
            const struct recipe_column *column = recipe_column(recipe, c);
            for (int i = first; i < last; i++) {
                if (column->type != COLUMN_CATEGORY)
                    feature[i * width] = feature_of(column, values[c][i]);
                else if (!isnan(values[c][i]))
                    feature[i * width + (int)values[c][i]] = 1;
            }
            feature += recipe_column_width(column);
        }
    }
}

static enum error_code encode_sparse(const struct recipe *recipe, const double *const *values,
                                     struct arena *arena, struct matrix *X)
{
    const size_t most = (size_t)X->rows * recipe->columns.count;
    int *start = ARENA_NEW(arena, int, X->rows + 1), *index = ARENA_NEW(arena, int, most);
    double *stored = ARENA_NEW(arena, double, most);
    TRY(arena_status(arena));
    int count = start[0] = 0;
    for (int i = 0; i < X->rows; start[++i] = count)
        for (int c = 0, feature = 0; c < recipe->columns.count; c++) {
            const struct recipe_column *column = recipe_column(recipe, c);
            const bool category = column->type == COLUMN_CATEGORY;
            stored[count] = category ? !isnan(values[c][i]) : feature_of(column, values[c][i]);
            if (stored[count] != 0)
                index[count++] = feature + (category ? (int)values[c][i] : 0);
            feature += recipe_column_width(column);
        }
    *X = (struct matrix){X->rows, X->cols, stored, start, index};
    return ERR_NONE;
}

static enum error_code check_finite(const struct recipe_column *column, const double *values,
                                    int rows, struct failure *failure)
{
    double low = column->fill, high = column->fill;
    for (int i = 0; i < rows; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    if (isfinite(feature_of(column, low)) && isfinite(feature_of(column, high)))
        return ERR_NONE;
    return failure_set(failure, FAILURE_WRONG, "/X",
                       "Column \"%.60s\" runs from %g to %g, which overflows when it is "
                       "standardised. Correct its extreme values.",
                       column->name, low, high);
}

enum error_code recipe_encode(const struct recipe *recipe, const double *const *values, int rows,
                              struct arena *arena, struct failure *failure, struct matrix *X)
{
    const size_t width = recipe_width(recipe), columns = recipe->columns.count;
    for (size_t c = 0; c < columns; c++)
        if (!isnan(recipe_column(recipe, c)->offset))
            TRY(check_finite(recipe_column(recipe, c), values[c], rows, failure));
    if (rows * columns >= INT_MAX)
        return failure_set(failure, FAILURE_TOO_LARGE, "/X",
                           "The table has over two billion cells. Send fewer rows.");
    *X = (struct matrix){.rows = rows, .cols = (int)width};
    if (width > ALWAYS_DENSE && width > DENSE_FEATURES_PER_COLUMN * columns)
        return encode_sparse(recipe, values, arena, X);
    double *dense = ARENA_NEW(arena, double, rows *width);
    TRY(arena_status(arena));
    fill_dense(recipe, values, rows, width, dense);
    X->values = dense;
    return ERR_NONE;
}
