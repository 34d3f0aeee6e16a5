#include "core/svm/training.h"

#include "core/base/simd.h"
#include "core/linalg/select.h"
#include "core/svm/checks.h"
#include "core/svm/shuffle.h"

#include <math.h>

static const double DEFAULT_ONE_CLASS_NU = 0.5;

static enum error_code weigh_rows(struct training *training, struct arena *arena)
{
    const struct svm_problem *problem = &training->problem;
    const int n = problem->X.rows;
    double *weights = ARENA_NEW(arena, double, n);
    int *sizes = ARENA_ZEROED(arena, int, problem->class_count), rows = 0, classes = 0;
    TRY(arena_status(arena));
    for (int i = 0; i < n; i++) {
        weights[i] = problem->sample_weight.size ? problem->sample_weight.values[i] : 1;
        if (problem->labels && problem->class_weight)
            weights[i] *= problem->class_weight[problem->labels[i]];
        if (problem->labels && weights[i] > 0) {
            classes += sizes[problem->labels[i]]++ == 0;
            rows++;
        }
    }
    for (int i = 0; i < n && problem->labels && problem->balanced; i++)
        if (weights[i] > 0)
            weights[i] *= (double)rows / classes / sizes[problem->labels[i]];
    training->weights = weights;
    return ERR_NONE;
}

static enum error_code group_rows(struct training *training, struct arena *arena)
{
    const struct svm_problem *problem = &training->problem;
    const int groups = larger_int(problem->class_count, 1);
    int *cursor = ARENA_ZEROED(arena, int, groups), *classes = ARENA_NEW(arena, int, groups);
    int *start = ARENA_ZEROED(arena, int, (size_t)groups + 2), kept = 0;
    training->rows = ARENA_NEW(arena, int, problem->X.rows);
    TRY(arena_status(arena));
    for (int i = 0; i < problem->X.rows; i++)
        cursor[problem->labels ? problem->labels[i] : 0] += training->weights[i] > 0;
    for (int group = 0; group < groups; group++) {
        const int size = cursor[group];
        cursor[group] = start[kept];
        classes[kept] = group;
        start[kept + 1] = start[kept] + size;
        kept += size > 0;
    }
    for (int i = 0; i < problem->X.rows; i++)
        if (training->weights[i] > 0)
            training->rows[cursor[problem->labels ? problem->labels[i] : 0]++] = i;
    training->class_count = problem->labels ? kept : 0;
    training->count = start[kept + 1] = start[kept];
    training->classes = classes;
    training->class_start = start;
    return ERR_NONE;
}

/* Columns that no row uses cost time in every pass over the features. */
static enum error_code drop_empty_columns(struct matrix *X, struct arena *arena)
{
    if (!X->start || (size_t)X->cols <= matrix_stored(X) / 2)
        return ERR_NONE;
    int *renamed = ARENA_ZEROED(arena, int, X->cols),
        *index = ARENA_NEW(arena, int, matrix_stored(X));
    TRY(arena_status(arena));
    int used = 0;
    for (size_t k = 0; k < matrix_stored(X); k++)
        renamed[X->index[k]] = 1;
    for (int a = 0; a < X->cols; a++)
        renamed[a] = renamed[a] ? used++ : 0;
    for (size_t k = 0; k < matrix_stored(X); k++)
        index[k] = renamed[X->index[k]];
    X->index = index;
    X->cols = larger_int(used, 1);
    return ERR_NONE;
}

enum error_code training_samples(int count, const int *rows, struct arena *arena,
                                 struct training *training)
{
    const struct svm_problem *problem = &training->problem;
    training->scaled = problem->X;
    if (problem->scale) {
        TRY(scaling_fit(&problem->X, count, rows, arena, &training->scaling));
        TRY(scaling_apply(training->scaling, &problem->X, arena, &training->scaled));
    }
    struct matrix X = training->scaled;
    if (problem->kernel.kind != SVM_PRECOMPUTED)
        TRY(drop_empty_columns(&X, arena));
    return samples_create(&X, &problem->kernel, problem->type != SVM_ONE_CLASS, arena,
                          &training->samples);
}

/* Rows without weight have no say in gamma either. */
static enum error_code resolve_gamma(struct training *training, const struct task *task)
{
    struct svm_problem *problem = &training->problem;
    const enum svm_kernel_kind kind = problem->kernel.kind;
    struct matrix X = training->scaled;
    if (problem->gamma_rule == SVM_GAMMA_GIVEN)
        return ERR_NONE;
    problem->kernel.gamma = 1.0 / X.cols;
    if (problem->gamma_rule == SVM_GAMMA_AUTO || kind == SVM_LINEAR || kind == SVM_PRECOMPUTED)
        return ERR_NONE;
    if (training->count < X.rows)
        TRY(matrix_pick_rows(&training->scaled, training->count, training->rows, task->arena, &X));
    /* Sparse columns are scaled without centring. That changes no distance, so nor must gamma. */
    const bool uncentred = problem->scale && X.start && kind == SVM_RBF;
    const double variance =
        uncentred ? (double)training->scaling.varying / X.cols : entry_variance(&X);
    problem->kernel.gamma = variance == 0 ? 1 : problem->kernel.gamma / variance;
    if (isnormal(problem->kernel.gamma))
        return ERR_NONE;
    return error_invalid(
        task->error, "/X",
        "The variance of X is beyond float64. Scale the features to sizes near one.");
}

enum error_code training_create(const struct svm_problem *problem, const struct task *task,
                                struct training *training)
{
    *training = (struct training){.problem = *problem};
    struct svm_problem *own = &training->problem;
    if (own->type != SVM_CLASSIFICATION) {
        own->labels = NULL;
        own->class_count = 0;
    }
    if (own->type == SVM_ONE_CLASS && own->nu == 0)
        own->nu = DEFAULT_ONE_CLASS_NU;
    TRY(check_problem(own, task->error));
    TRY(weigh_rows(training, task->arena));
    TRY(group_rows(training, task->arena));
    TRY(check_weighted_rows(training, task->error));
    TRY(training_samples(training->count, training->rows, task->arena, training));
    TRY(resolve_gamma(training, task));
    training->samples.kernel = own->kernel;
    return check_kernel_values(&training->samples, training, task->error);
}

struct pair pair_at(int class_count, int index)
{
    int first = 0;
    for (; first < class_count - 2 && index >= class_count - 1 - first; first++)
        index -= class_count - 1 - first;
    return (struct pair){first, first + 1 + index};
}

enum error_code training_folds(const struct training *training, int folds, struct arena *arena,
                               int **fold_of)
{
    int *order = ARENA_COPY(arena, int, training->rows, training->count);
    uint64_t state = training->problem.seed;
    *fold_of = ARENA_ZEROED(arena, int, training->problem.X.rows);
    TRY(arena_status(arena));
    for (int c = 0; c < larger_int(training->class_count, 1); c++)
        shuffle(training->class_start[c + 1] - training->class_start[c],
                order + training->class_start[c], &state);
    for (int k = 0; k < training->count; k++)
        (*fold_of)[order[k]] = k % folds;
    return ERR_NONE;
}

enum error_code training_subset(const struct training *training, struct pair pair,
                                const int *fold_of, int held_out, struct arena *arena,
                                struct subset *subset)
{
    const int *start = training->class_start, members[2] = {pair.first, pair.second};
    const int most =
        start[pair.first + 1] - start[pair.first] + start[pair.second + 1] - start[pair.second];
    *subset = (struct subset){0, 0, ARENA_NEW(arena, int, most)};
    TRY(arena_status(arena));
    for (int side = 0; side < 2; side++) {
        subset->positives = subset->count;
        for (int k = start[members[side]]; k < start[members[side] + 1]; k++)
            if (!fold_of || fold_of[training->rows[k]] != held_out)
                subset->rows[subset->count++] = training->rows[k];
    }
    return ERR_NONE;
}

/* Typically a sixth of the rows become support vectors, and each is changed a few times. */
double training_values_needed(const struct training *training)
{
    const int classes = larger_int(training->class_count, 1);
    const double all = training->count;
    double squares = 0;
    for (int c = 0; c < classes; c++)
        squares += pow(training->class_start[c + 1] - training->class_start[c], 2);
    return 0.4 * (all * all + larger(classes - 2, 0) * squares);
}

double training_weight(const struct training *training, int first, int end)
{
    double weight = 0;
    for (int k = first; k < end; k++)
        weight += training->weights[training->rows[k]];
    return weight;
}
