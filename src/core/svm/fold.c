#include "core/svm/fold.h"

#include "core/linalg/vector.h"

enum error_code fold_fit_create(const struct training *training, struct pair pair,
                                const int *fold_of, int held_out, double tolerance,
                                const struct task *task, struct fold_fit *fit)
{
    struct subset subset;
    const bool rough = fold_of && samples_suit_float32(&training->samples) &&
                       training->samples.kernel.kind != SVM_POLY;
    fit->problem = training->problem;
    TRY(training_subset(training, pair, fold_of, held_out, task->arena, &subset));
    TRY(dual_create(&fit->problem, &training->samples, training->weights, subset, task->arena,
                    &fit->dual));
    return verifier_create(&fit->dual, rough ? FLOAT32 : FLOAT64, tolerance, task, &fit->verifier);
}

void fold_fit_raise_C(struct fold_fit *fit, double C)
{
    const double factor = C / fit->problem.C;
    fit->problem.C = C;
    vector_scale(fit->dual.size, factor, fit->dual.lower);
    vector_scale(fit->dual.size, factor, fit->dual.upper);
    vector_scale(2, factor, fit->dual.totals);
    verifier_stretch(&fit->verifier, factor);
}

int rows_in_fold(int count, const int *rows, const int *fold_of, int fold, int *out)
{
    int found = 0;
    for (int k = 0; k < count; k++)
        if (fold_of[rows[k]] == fold)
            out[found++] = rows[k];
    return found;
}
