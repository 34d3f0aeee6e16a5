#include "core/base/simd.h"
#include "core/base/spread.h"
#include "core/linalg/vector.h"
#include "core/svm/decision.h"
#include "core/svm/model.h"
#include "core/svm/probability.h"

#include <math.h>

struct predicting {
    const struct svm_predictor *predictor;
    struct matrix X;
    int batch;
    int *labels;
    double *decision_values, *probabilities;
    atomic_int overflowing_row;
};

static int largest_at(int count, const double *values)
{
    int best = 0;
    for (int k = 1; k < count; k++)
        best = values[k] > values[best] ? k : best;
    return best;
}

/* work has room for a square of the classes and one entry for each pair. */
static void classify(const struct predicting *job, int row, const double *values, double *work)
{
    const struct svm_model *model = &job->predictor->model;
    const int classes = model->class_count;
    const double sign = model_sign(classes);
    if (job->probabilities) {
        double *probabilities = job->probabilities + (size_t)row * classes;
        for (int m = 0; m < pair_count(classes); m++)
            work[m] = sigmoid_at(
                (struct sigmoid){model->probability_a.values[m], model->probability_b.values[m]},
                sign * values[m]);
        couple_pairwise(classes, work, work + pair_count(classes), probabilities);
        job->labels[row] = largest_at(classes, probabilities);
        return;
    }
    vector_fill(classes, 0, work);
    for (int i = 0; i < classes; i++)
        for (int j = i + 1; j < classes; j++) {
            const double won = sign * *values++ > 0;
            work[i] += won;
            work[j] += 1 - won;
        }
    job->labels[row] = largest_at(classes, work);
}

static enum error_code predict_batch(void *context, int index, const struct task *task,
                                     struct arena *kept)
{
    struct predicting *job = context;
    const struct svm_model *model = &job->predictor->model;
    const int first = index * job->batch, count = smaller_int(job->batch, job->X.rows - first);
    const size_t pairs = model->intercept.size;
    double *values = job->decision_values ? job->decision_values + first * pairs
                                          : ARENA_NEW(task->arena, double, count *pairs);
    double *work =
        ARENA_NEW(task->arena, double, (size_t)model->class_count * model->class_count + pairs);
    (void)kept;
    TRY(arena_status(task->arena));
    TRY(task_poll(task));
    TRY(decide_rows(job->predictor, &job->X, first, count, task->arena, values));
    for (int row = first; row < first + count; row++, values += pairs) {
        if (!isfinite(vector_total((int)pairs, values))) {
            job->overflowing_row = row;
            return ERR_INVALID;
        }
        if (model->type == SVM_CLASSIFICATION)
            classify(job, row, values, work);
        else if (model->type == SVM_ONE_CLASS)
            job->labels[row] = values[0] > 0 ? 1 : -1;
    }
    return ERR_NONE;
}

static enum error_code adopt_rows(const struct svm_model *model, const struct matrix *X,
                                  const struct task *task, struct matrix *out)
{
    *out = *X;
    if (X->cols != model->features)
        return error_invalid(task->error, "/X",
                             model->kernel.kind == SVM_PRECOMPUTED
                                 ? "X has %d entries in a row, but needs its kernel values with "
                                   "all %d training rows."
                                 : "X has %d features in a row, but the model was trained on %d. "
                                   "Send the same columns in the same order.",
                             X->cols, model->features);
    if (model->kernel.kind == SVM_PRECOMPUTED)
        return matrix_to_dense(X, task->arena, out);
    return model->spread.size
               ? scaling_apply((struct scaling){.offset = model->offset, .spread = model->spread},
                               X, task->arena, out)
               : ERR_NONE;
}

enum error_code svm_predict(const struct svm_predictor *predictor, const struct matrix *X,
                            bool wants_decision_values, const struct task *task,
                            struct svm_prediction *prediction)
{
    struct arena *arena = task->arena;
    const struct svm_model *model = &predictor->model;
    const size_t n = X->rows;
    const int pairs = wants_decision_values || model->class_count <= 2 ? model->intercept.size : 0;
    const int classes = model->probability_a.size ? model->class_count : 0;
    struct predicting job = {.predictor = predictor, .batch = decision_batch(predictor)};
    TRY(adopt_rows(model, X, task, &job.X));
    job.labels = model->type == SVM_REGRESSION ? NULL : ARENA_NEW(arena, int, n);
    job.decision_values = pairs ? ARENA_NEW(arena, double, n *pairs) : NULL;
    job.probabilities = classes ? ARENA_NEW(arena, double, n *classes) : NULL;
    TRY(arena_status(arena));
    *prediction =
        (struct svm_prediction){job.labels,
                                {pairs ? X->rows : 0, pairs, .values = job.decision_values},
                                {classes ? X->rows : 0, classes, .values = job.probabilities}};
    const double per_row = predictor->basis.samples
                               ? 8 * samples_cost(&predictor->samples) * model->support_count
                               : (double)model->intercept.size * X->cols;
    const enum error_code code = spread_pieces(task, (X->rows + job.batch - 1) / job.batch,
                                               (double)n * per_row, predict_batch, &job);
    if (code != ERR_INVALID)
        return code;
    return error_invalid(
        task->error, "/X",
        "The kernel overflows on row %d. Scale the features to sizes near one, the "
        "same way for training and for prediction.",
        (int)job.overflowing_row);
}
