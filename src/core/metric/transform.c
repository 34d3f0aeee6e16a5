/* Using a learned metric. */
#include "core/base/simd.h"
#include "core/linalg/eigen.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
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

/* With L = U diag(values) V', the directions are the rows of V'. Each points where its largest
 * entry is positive. map gets them by rows, each times its singular value. */
static enum error_code principal_map(const struct matrix *L, int components,
                                     const struct task *task, struct matrix *map)
{
    const size_t d = L->cols;
    double *Lt = ARENA_COPY(task->arena, double, L->values, d *d),
           *V = ARENA_NEW(task->arena, double, d *d);
    double *values = ARENA_NEW(task->arena, double, d), *Ut = ARENA_NEW(task->arena, double, d *d);
    struct svd *svd = svd_create(L->cols, L->cols, task->arena);
    TRY(arena_status(task->arena));
    if (!svd_decompose(svd, Lt, V, values, Ut))
        return error_invalid(task->error, "/model/L",
                             "The principal directions of L could not be computed. Send the model "
                             "as it was returned.");
    for (int c = 0; c < components; c++) {
        double *direction = V + c * d;
        cblas_dscal(L->cols, copysign(values[c], direction[cblas_idamax(L->cols, direction, 1)]),
                    direction, 1);
    }
    *map = (struct matrix){components, L->cols, .values = V};
    return ERR_NONE;
}

/* Maps count rows from first on. block has room for them in dense storage. */
static enum error_code map_rows(const struct matrix *map, const struct matrix *X, int first,
                                int count, double *block, double *out, struct error *error)
{
    const size_t d = X->cols;
    for (int i = 0; i < count && X->start; i++) {
        vector_fill(X->cols, 0, block + i * d);
        row_add(matrix_row(X, first + i), 1, block + i * d);
    }
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, map->rows, count, X->cols, 1, map->values,
                X->cols, X->start ? block : X->values + first * d, X->cols, 0, out, map->rows);
    for (size_t at = 0; at < (size_t)count * map->rows; at++)
        if (!isfinite(out[at]))
            return error_invalid(error, "/X",
                                 "Row %zu overflows under this metric. Give it in the units that "
                                 "the metric was learned in.",
                                 first + at / map->rows);
    return ERR_NONE;
}

enum error_code metric_transform(const struct metric_model *model, const struct matrix *X,
                                 int components, const struct task *task, struct matrix *out)
{
    if (X->cols != model->L.cols)
        return error_invalid(task->error, "/X",
                             "X has %d features in a row, but the model was learned on %d. Send "
                             "the same columns in the same order.",
                             X->cols, model->L.cols);
    if (components > X->cols)
        return error_invalid(
            task->error, "/components",
            "components is %d, but the model has only %d features. Ask for at most that many.",
            components, X->cols);
    struct matrix map;
    TRY(matrix_to_dense(&model->L, task->arena, &map));
    if (components > 0)
        TRY(principal_map(&map, components, task, &map));
    double *mapped = ARENA_NEW(task->arena, double, (size_t)X->rows *map.rows);
    double *block = ARENA_NEW(task->arena, double, X->start ? (size_t)BLOCK_ROWS * X->cols : 0);
    TRY(arena_status(task->arena));
    for (int first = 0, count = 0; first < X->rows; first += count) {
        TRY(task_poll(task));
        count = smaller_int(BLOCK_ROWS, X->rows - first);
        TRY(map_rows(&map, X, first, count, block, mapped + (size_t)first * map.rows, task->error));
    }
    *out = (struct matrix){.rows = X->rows, .cols = map.rows, .values = mapped};
    return ERR_NONE;
}
