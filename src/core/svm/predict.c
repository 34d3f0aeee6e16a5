#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/svm/kernel.h"

#include <math.h>

struct svm_predictor {
    struct svm_model model;
    struct kernel_basis basis;
    const double *weights; /* replaces the basis for a linear kernel */
};

/* The terms cancel where the features have a large offset, hence the wider sums. */
static enum error_code sum_weights(const struct svm_model *model, struct arena *arena,
                                   double *weights)
{
    const struct matrix *vectors = &model->support_vectors;
    struct arena scratch = arena_child(arena);
    long double *sums = ARENA_ZEROED(&scratch, long double, vectors->cols);
    TRY(arena_status(&scratch));
    for (int i = 0; i < vectors->rows; i++) {
        const struct row row = matrix_row(vectors, i);
        for (int k = 0; k < row.count; k++)
            sums[row_column(row, k)] += (long double)model->dual_coef.values[i] * row.values[k];
    }
    for (int a = 0; a < vectors->cols; a++)
        weights[a] = (double)sums[a];
    arena_free(&scratch);
    return ERR_NONE;
}

enum error_code svm_predictor_create(const struct svm_model *model, struct arena *arena,
                                     const struct svm_predictor **predictor)
{
    const bool linear = model->kernel.kind == SVM_LINEAR;
    struct svm_predictor *created = ARENA_NEW(arena, struct svm_predictor, 1);
    double *weights = linear ? ARENA_NEW(arena, double, model->support_vectors.cols) : NULL;
    TRY(arena_status(arena));
    *created = (struct svm_predictor){.model = *model, .weights = weights};
    *predictor = created;
    if (linear)
        return sum_weights(model, arena, weights);
    return kernel_basis_create(&model->kernel, &model->support_vectors, arena, &created->basis);
}

struct expansion {
    const struct matrix *dual_coef;
    double *sums;
};

static void sum_expansion(void *context, int first, int count, const double *values)
{
    const struct expansion *expansion = context;
    const int terms = expansion->dual_coef->cols;
    for (int i = 0; i < count; i++)
        expansion->sums[first + i] =
            vector_dot(terms, expansion->dual_coef->values, values + (size_t)i * terms);
}

enum error_code svm_predict(const struct svm_predictor *predictor, const struct matrix *X,
                            const struct task *task, struct svm_prediction *prediction)
{
    const struct svm_model *model = &predictor->model;
    if (X->cols != model->support_vectors.cols)
        return error_invalid(task->error, "/X",
                             "X has %d features in a row, but the model was trained on %d. Send "
                             "the same columns in the same order.",
                             X->cols, model->support_vectors.cols);
    double *values = ARENA_ZEROED(task->arena, double, X->rows);
    *prediction = (struct svm_prediction){ARENA_NEW(task->arena, int, X->rows), values};
    TRY(arena_status(task->arena));
    struct expansion expansion = {&model->dual_coef, values};
    if (predictor->weights)
        for (int i = 0; i < X->rows; i++)
            values[i] = row_dot(matrix_row(X, i), predictor->weights);
    else if (model->support_vectors.rows > 0)
        TRY(kernel_scan(&predictor->basis, X, task, sum_expansion, &expansion));
    for (int i = 0; i < X->rows; i++) {
        values[i] += model->intercept.values[0];
        if (!isfinite(values[i]))
            return error_invalid(task->error, "/X",
                                 "The kernel overflows on row %d. Scale the features to sizes near "
                                 "one, the same way for training and for prediction.",
                                 i);
        prediction->labels[i] = values[i] >= 0;
    }
    return ERR_NONE;
}
