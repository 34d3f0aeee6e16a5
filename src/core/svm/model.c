#include "core/svm/model.h"

#include "core/svm/kernel.h"

#include <string.h>

static enum error_code select_rows(const struct matrix *X, int count, const int *rows,
                                   struct arena *arena, struct matrix *out)
{
    size_t stored = 0;
    for (int i = 0; i < count; i++)
        stored += matrix_row(X, rows[i]).count;
    double *values = ARENA_NEW(arena, double, stored);
    int *start = X->start ? ARENA_ZEROED(arena, int, (size_t)count + 1) : NULL;
    int *index = X->start ? ARENA_NEW(arena, int, stored) : NULL;
    TRY(arena_status(arena));
    *out = (struct matrix){count, X->cols, values, start, index};
    for (int i = 0; i < count; i++) {
        const struct row row = matrix_row(X, rows[i]);
        memcpy(values, row.values, row.count * sizeof *values);
        values += row.count;
        if (start && index && row.index) {
            memcpy(index + start[i], row.index, row.count * sizeof *index);
            start[i + 1] = start[i] + row.count;
        }
    }
    return ERR_NONE;
}

enum error_code model_create(const struct svm_problem *problem, const double *alpha,
                             double intercept, struct arena *arena, struct svm_model *model)
{
    const int n = problem->X.rows;
    int *counts = ARENA_ZEROED(arena, int, problem->class_count);
    int *support = ARENA_NEW(arena, int, n);
    double *coefficients = ARENA_NEW(arena, double, n);
    const double *intercepts = ARENA_COPY(arena, double, &intercept, 1);
    TRY(arena_status(arena));
    int count = 0;
    for (int label = 0; label < problem->class_count; label++)
        for (int i = 0; i < n; i++)
            if (problem->labels[i] == label && alpha[i] > 0) {
                counts[label]++;
                support[count] = i;
                coefficients[count++] = label_sign(problem, i) * alpha[i];
            }
    *model = (struct svm_model){
        .kernel = problem->kernel,
        .class_count = problem->class_count,
        .support_counts = counts,
        .support = support,
        .dual_coef = {.rows = 1, .cols = count, .values = coefficients},
        .intercept = {1, intercepts},
    };
    return select_rows(&problem->X, count, support, arena, &model->support_vectors);
}

enum error_code svm_model_check(const struct svm_model *model, struct error *error)
{
    const int count = model->support_vectors.rows;
    TRY(kernel_check(&model->kernel, "/model", error));
    if (model->class_count != 2)
        return error_invalid(error, "/model/classes", "The model has %d classes; it must have two.",
                             model->class_count);
    if (model->dual_coef.rows != 1 || model->dual_coef.cols != count)
        return error_invalid(error, "/model/dual_coef",
                             "dual_coef is %d by %d, but %d support vectors need 1 by %d.",
                             model->dual_coef.rows, model->dual_coef.cols, count, count);
    if (model->intercept.size != 1)
        return error_invalid(error, "/model/intercept",
                             "intercept has %d entries, but two classes need one.",
                             model->intercept.size);
    const int *counts = model->support_counts;
    if (counts[0] < 0 || counts[1] < 0 || counts[0] != count - counts[1])
        return error_invalid(error, "/model/n_support",
                             "n_support must count the %d support vectors by class.", count);
    return ERR_NONE;
}
