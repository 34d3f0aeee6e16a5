/* Using a learned metric. */
#include "core/base/simd.h"
#include "core/metric/metric.h"

#include <cblas.h>
#include <math.h>

/* Lets through a model that was printed to six digits. */
static const double FACTOR_TOLERANCE = 1e-4;

enum { BLOCK_ROWS = 256 };

static enum error_code check_shapes(const struct metric_model *model, struct error *error)
{
    const int d = model->L.cols;
    if (model->L.rows != d || d == 0 || d > METRIC_MOST_FEATURES)
        return error_invalid(error, "/model/L",
                             "L is %d by %d, but it must be square, with at most %d rows.",
                             model->L.rows, d, METRIC_MOST_FEATURES);
    if (model->A.rows != d || model->A.cols != d)
        return error_invalid(error, "/model/A", "A is %d by %d, but it must be %d by %d like L.",
                             model->A.rows, model->A.cols, d, d);
    if (model->rank < 0 || model->rank > d)
        return error_invalid(error, "/model/rank", "rank is %d, but it must be from 0 to %d.",
                             model->rank, d);
    return ERR_NONE;
}

static enum error_code check_factor(const struct metric_model *model, struct arena *scratch,
                                    const struct task *task)
{
    const size_t d = model->L.cols;
    struct matrix L;
    TRY(matrix_to_dense(&model->L, scratch, &L));
    double *product = ARENA_NEW(scratch, double, d *d);
    TRY(arena_status(scratch));
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, L.cols, L.cols, L.cols, 1, L.values,
                L.cols, L.values, L.cols, 0, product, L.cols);
    for (int i = 0; i < L.cols; i++)
        for (int j = 0; j < L.cols; j++) {
            const double size = sqrt(product[i * d + i]) * sqrt(product[j * d + j]);
            const double miss = fabs(product[i * d + j] - matrix_at(&model->A, i, j));
            if (j < i && L.values[i * d + j] != 0)
                return error_invalid(task->error, "/model/L",
                                     "L is not upper triangular in row %d, column %d. Send the "
                                     "model as it was returned.",
                                     i, j);
            if (!isfinite(size) || !(miss <= FACTOR_TOLERANCE * size))
                return error_invalid(task->error, "/model/A",
                                     "A differs from L'L in row %d, column %d. Send the model as "
                                     "it was returned.",
                                     i, j);
        }
    return ERR_NONE;
}

enum error_code metric_model_check(const struct metric_model *model, const struct task *task)
{
    TRY(check_shapes(model, task->error));
    struct arena scratch = arena_child(task->arena);
    const enum error_code code = check_factor(model, &scratch, task);
    arena_free(&scratch);
    return code;
}

/* Maps count rows from first on into block, which is zero on entry. */
static enum error_code map_rows(const struct matrix *L, const struct matrix *X, int first,
                                int count, double *block, struct error *error)
{
    const size_t d = L->cols;
    for (int i = 0; i < count; i++) {
        const struct row row = matrix_row(X, first + i);
        for (int k = 0; k < row.count; k++)
            block[i * d + row_column(row, k)] = row.values[k];
    }
    /* Read by columns, L is L'. */
    cblas_dtrmm(CblasColMajor, CblasLeft, CblasLower, CblasTrans, CblasNonUnit, L->cols, count, 1,
                L->values, L->cols, block, L->cols);
    for (size_t at = 0; at < count * d; at++)
        if (!isfinite(block[at]))
            return error_invalid(error, "/X",
                                 "Row %zu overflows under this metric. Give it in the units that "
                                 "the metric was learned in.",
                                 first + at / d);
    return ERR_NONE;
}

enum error_code metric_transform(const struct metric_model *model, const struct matrix *X,
                                 const struct task *task, struct matrix *out)
{
    if (X->cols != model->L.cols)
        return error_invalid(task->error, "/X",
                             "X has %d features in a row, but the model was learned on %d. Send "
                             "the same columns in the same order.",
                             X->cols, model->L.cols);
    struct matrix L;
    TRY(matrix_to_dense(&model->L, task->arena, &L));
    double *mapped = ARENA_ZEROED(task->arena, double, (size_t)X->rows * X->cols);
    TRY(arena_status(task->arena));
    for (int first = 0, count = 0; first < X->rows; first += count) {
        TRY(task_poll(task));
        count = smaller_int(BLOCK_ROWS, X->rows - first);
        TRY(map_rows(&L, X, first, count, mapped + (size_t)first * X->cols, task->error));
    }
    *out = (struct matrix){.rows = X->rows, .cols = X->cols, .values = mapped};
    return ERR_NONE;
}
