#include "core/svm/model.h"

#include "core/base/simd.h"
#include "core/linalg/select.h"
#include "core/svm/checks.h"

#include <stdio.h>

/* Numbers the support vectors by class. place is by row of X, and one more than that number. */
static enum error_code list_support(const struct training *training, const struct machine *machines,
                                    struct arena *arena, int *place, struct svm_model *model)
{
    int *counts = ARENA_ZEROED(arena, int, (size_t)training->class_count + 1);
    int *support = ARENA_NEW(arena, int, training->count);
    TRY(arena_status(arena));
    for (int m = 0; m < pair_count(training->class_count); m++)
        for (int k = 0; k < machines[m].expansion.count; k++)
            place[machines[m].expansion.rows[k]] = 1;
    for (int c = 0; c < larger_int(training->class_count, 1); c++)
        for (int k = training->class_start[c]; k < training->class_start[c + 1]; k++)
            if (place[training->rows[k]]) {
                support[model->support_count] = training->rows[k];
                place[training->rows[k]] = ++model->support_count;
                counts[c]++;
            }
    model->support_counts = counts;
    model->support = support;
    return ERR_NONE;
}

/* A support vector's coefficients run over the other classes in order. */
enum error_code model_assemble(const struct training *training, const struct machine *machines,
                               struct arena *arena, struct svm_model *model)
{
    const struct svm_problem *problem = &training->problem;
    const int classes = training->class_count, pairs = pair_count(classes),
              others = larger_int(classes - 1, 1);
    *model = (struct svm_model){.type = problem->type,
                                .kernel = problem->kernel,
                                .features = problem->X.cols,
                                .class_count = classes,
                                .offset = training->scaling.offset,
                                .spread = training->scaling.spread};
    int *place = ARENA_ZEROED(arena, int, problem->X.rows);
    TRY(arena_status(arena));
    TRY(list_support(training, machines, arena, place, model));
    double *coefficients = ARENA_ZEROED(arena, double, (size_t)others * model->support_count);
    double *intercepts = ARENA_NEW(arena, double, pairs);
    TRY(arena_status(arena));
    for (int m = 0; m < pairs; m++) {
        const struct pair pair = pair_at(classes, m);
        const struct expansion expansion = machines[m].expansion;
        intercepts[m] = model_sign(classes) * machines[m].intercept + 0;
        for (int k = 0; k < expansion.count; k++) {
            const bool of_first = expansion.coefficients[k] > 0;
            const size_t other = of_first ? pair.second - 1 : pair.first;
            coefficients[other * model->support_count + place[expansion.rows[k]] - 1] =
                model_sign(classes) * expansion.coefficients[k];
        }
    }
    model->dual_coef = (struct matrix){others, model->support_count, .values = coefficients};
    model->intercept = (struct vector){pairs, intercepts};
    const int stored = problem->kernel.kind == SVM_PRECOMPUTED ? 0 : model->support_count;
    return matrix_pick_rows(&training->scaled, stored, model->support, arena,
                            &model->support_vectors);
}

static enum error_code check_size(const char *name, int size, int wanted, const char *of,
                                  struct error *error)
{
    char pointer[48];
    (void)snprintf(pointer, sizeof pointer, "/model/%s", name);
    if (size == wanted)
        return ERR_NONE;
    return error_invalid(
        error, pointer,
        "%s has %d %s where the rest of the model calls for %d. Send the model as it was returned.",
        name, size, of, wanted);
}

static enum error_code check_support(const struct svm_model *model, struct error *error)
{
    const bool given = model->kernel.kind == SVM_PRECOMPUTED;
    long counted = model->class_count ? 0 : model->support_count;
    for (int c = 0; c < model->class_count; c++)
        counted += model->support_counts[c] < 0 ? (long)model->support_count + 1
                                                : model->support_counts[c];
    if (counted != model->support_count)
        return error_invalid(error, "/model/n_support",
                             "n_support must count the %d support vectors by class.",
                             model->support_count);
    for (int k = 0; k < model->support_count && given; k++)
        if (model->support[k] < 0 || model->support[k] >= model->features)
            return error_invalid(error, "/model/support",
                                 "support[%d] is %d, but the kernel has %d columns.", k,
                                 model->support[k], model->features);
    TRY(check_size("support_vectors", model->support_vectors.rows, given ? 0 : model->support_count,
                   "rows", error));
    if (model->support_vectors.rows > 0)
        TRY(check_size("support_vectors", model->support_vectors.cols, model->features, "columns",
                       error));
    TRY(check_size("dual_coef", model->dual_coef.cols, model->support_count, "columns", error));
    return model->support_count ? check_size("dual_coef", model->dual_coef.rows,
                                             larger_int(model->class_count - 1, 1), "rows", error)
                                : ERR_NONE;
}

enum error_code svm_model_check(const struct svm_model *model, struct error *error)
{
    const bool classifies = model->type == SVM_CLASSIFICATION;
    TRY(kernel_check(&model->kernel, "/model", error));
    if (classifies ? model->class_count < 2 || model->class_count > SVM_MOST_CLASSES
                   : model->class_count != 0)
        return error_invalid(
            error, "/model/classes",
            "The model has %d classes. A classifier has from 2 to %d, and other types none.",
            model->class_count, SVM_MOST_CLASSES);
    const int pairs = pair_count(model->class_count),
              sigmoids = classifies && model->probability_a.size ? pairs : 0;
    const int scaled =
        model->spread.size && model->kernel.kind != SVM_PRECOMPUTED ? model->features : 0;
    TRY(check_support(model, error));
    TRY(check_size("intercept", model->intercept.size, pairs, "entries", error));
    TRY(check_size("probability_a", model->probability_a.size, sigmoids, "entries", error));
    TRY(check_size("probability_b", model->probability_b.size, sigmoids, "entries", error));
    TRY(check_size("spread", model->spread.size, scaled, "entries", error));
    TRY(check_size("offset", model->offset.size, scaled, "entries", error));
    for (int a = 0; a < scaled; a++)
        if (!(model->spread.values[a] > 0))
            return error_invalid(error, "/model/spread", "spread[%d] is %g; it must be positive.",
                                 a, model->spread.values[a]);
    return ERR_NONE;
}
