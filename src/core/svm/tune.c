/* A piece of the search takes one gamma, one fold and one pair of classes through every C in rising
 * order, each fit starting from the one before. Pieces run gamma by gamma, so that a search which
 * runs out of time has whole scores. */
#include "core/svm/tune.h"

#include "core/base/simd.h"
#include "core/base/spread.h"
#include "core/svm/checks.h"
#include "core/svm/fold.h"
#include "core/svm/gram.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_VALUES = 50, MOST_FOLDS = 50 };

static const double DEFAULT_C[] = {0.1, 1, 10, 100};
static const double DEFAULT_GAMMA_FACTORS[] = {1, 0.25, 4, 1.0 / 16}; /* the likeliest first */

/* The rest of the time is for the final fit. */
static const double SHARE_OF_TIME = 0.75;

struct search {
    const struct training *training;
    const struct svm_options *options;
    struct vector C, gamma;
    int folds, pairs;
    int *fold_of;
    struct training *by_fold; /* with the scaling fitted inside the fold */
    atomic_int *fits;         /* for each cell of the grid, those that have finished */
    atomic_short *votes;      /* by cell, row and class */
    double *predictions;      /* by cell and row, for regression */
};

static void record(const struct search *s, size_t cell, struct pair pair, int count,
                   const int *rows, const double *values)
{
    const size_t n = s->training->problem.X.rows, classes = s->training->class_count;
    for (int k = 0; k < count; k++) {
        if (classes)
            s->votes[(cell * n + rows[k]) * classes + (values[k] > 0 ? pair.first : pair.second)]++;
        else
            s->predictions[cell * n + rows[k]] = values[k];
    }
    s->fits[cell]++;
}

static enum error_code climb_C(void *context, int index, const struct task *task,
                               struct arena *kept)
{
    const struct search *s = context;
    const int g = index / (s->folds * s->pairs), fold = index / s->pairs % s->folds;
    const struct pair pair = pair_at(s->training->class_count, index % s->pairs);
    struct training training = s->by_fold[fold];
    training.samples.kernel.gamma = s->gamma.values[g];
    training.problem.C = s->C.values[0];
    struct fold_fit fit;
    int *held = ARENA_NEW(task->arena, int, training.count / s->folds + 1);
    double *values = ARENA_NEW(task->arena, double, training.count / s->folds + 1);
    (void)kept;
    TRY(task_poll(task));
    TRY(fold_fit_create(&training, pair, s->fold_of, fold, s->options->tolerance, task, &fit));
    const int count = rows_in_fold(training.count, training.rows, s->fold_of, fold, held);
    for (int c = 0; c < s->C.size; c++) {
        if (c > 0)
            fold_fit_raise_C(&fit, s->C.values[c]);
        TRY(machine_fit(&fit.problem, s->options, &fit.verifier, task, &fit.machine));
        if (fit.machine.status == STATUS_TIME_LIMIT)
            return ERR_DEADLINE;
        TRY(machine_decide(&fit.machine, &fit.verifier, count, held, task, values));
        record(s, (size_t)g * s->C.size + c, pair, count, held, values);
    }
    return ERR_NONE;
}

static double accuracy(const struct search *s, size_t cell)
{
    const struct training *t = s->training;
    int right = 0;
    for (int c = 0; c < t->class_count; c++)
        for (int k = t->class_start[c]; k < t->class_start[c + 1]; k++) {
            const atomic_short *votes =
                s->votes + (cell * t->problem.X.rows + t->rows[k]) * t->class_count;
            int winner = 0;
            for (int other = 1; other < t->class_count; other++)
                winner = votes[other] > votes[winner] ? other : winner;
            right += winner == c;
        }
    return (double)right / t->count;
}

static double r_squared(const struct search *s, size_t cell)
{
    const struct training *t = s->training;
    const double *targets = t->problem.targets,
                 *predictions = s->predictions + cell * t->problem.X.rows;
    double mean = 0, errors = 0, spread = 0;
    for (int k = 0; k < t->count; k++)
        mean += targets[t->rows[k]] / t->count;
    for (int k = 0; k < t->count; k++) {
        errors += pow(targets[t->rows[k]] - predictions[t->rows[k]], 2);
        spread += pow(targets[t->rows[k]] - mean, 2);
    }
    return spread > 0 ? 1 - errors / spread : errors == 0;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static enum error_code check_grid(const struct search *s, bool uses_C, bool uses_gamma,
                                  struct error *error)
{
    const struct svm_grid *grid = s->training->problem.tune;
    if (s->folds < 2 || s->folds > smaller_int(MOST_FOLDS, s->training->count))
        return error_invalid(
            error, "/tune/folds",
            "There are %d folds for %d rows; give from 2 to %d, and no more than rows.", s->folds,
            s->training->count, MOST_FOLDS);
    if (larger_int(s->C.size, s->gamma.size) > MOST_VALUES ||
        (double)s->gamma.size * s->folds * s->pairs > INT_MAX)
        return error_invalid(error, "/tune",
                             "The grid is too large. Give at most %d values each of C and gamma.",
                             MOST_VALUES);
    if ((!uses_C && grid->C.size) || (!uses_gamma && grid->gamma.size))
        return error_invalid(
            error, !uses_C && grid->C.size ? "/tune/C" : "/tune/gamma",
            "This parameter has no effect on this kind of machine. Leave it out of tune.");
    for (int c = 0; c < s->C.size; c++)
        TRY(check_C(s->C.values[c], "/tune/C", error));
    for (int g = 0; g < s->gamma.size; g++) {
        struct samples samples = s->training->samples;
        samples.kernel.gamma = s->gamma.values[g];
        TRY(kernel_check(&samples.kernel, "/tune", error));
        TRY(check_kernel_values(&samples, s->training, error));
    }
    return ERR_NONE;
}

static enum error_code choose_grid(struct search *s, const struct task *task)
{
    enum { DEFAULTS = sizeof DEFAULT_C / sizeof *DEFAULT_C };
    const struct svm_problem *problem = &s->training->problem;
    const struct svm_grid *grid = problem->tune;
    const bool uses_C = problem->type == SVM_REGRESSION || problem->nu == 0;
    const bool uses_gamma =
        problem->kernel.kind != SVM_LINEAR && problem->kernel.kind != SVM_PRECOMPUTED;
    const struct vector C = grid->C.size ? grid->C
                            : uses_C     ? (struct vector){DEFAULTS, DEFAULT_C}
                                         : (struct vector){1, &problem->C};
    double *sorted = ARENA_COPY(task->arena, double, C.values, C.size);
    double *gammas = ARENA_NEW(task->arena, double, DEFAULTS);
    TRY(arena_status(task->arena));
    for (int k = 0; C.values == DEFAULT_C && grid->C_unit > 0 && k < C.size; k++)
        sorted[k] *= grid->C_unit;
    qsort(sorted, C.size, sizeof *sorted, by_size);
    for (int g = 0; g < DEFAULTS; g++)
        gammas[g] = DEFAULT_GAMMA_FACTORS[g] * problem->kernel.gamma;
    s->C = (struct vector){C.size, sorted};
    s->gamma = grid->gamma.size ? grid->gamma : (struct vector){uses_gamma ? DEFAULTS : 1, gammas};
    return check_grid(s, uses_C, uses_gamma, task->error);
}

static enum error_code prepare_folds(struct search *s, struct training *training,
                                     const struct task *task)
{
    const double values = training_values_needed(training) * s->C.size * s->gamma.size;
    int *others = ARENA_NEW(task->arena, int, training->count);
    s->by_fold = ARENA_NEW(task->arena, struct training, s->folds);
    TRY(training_folds(training, s->folds, task->arena, &s->fold_of));
    for (int fold = 0; fold < s->folds; fold++) {
        s->by_fold[fold] = fold > 0 && !training->problem.scale ? s->by_fold[0] : *training;
        int count = 0;
        for (int k = 0; k < training->count; k++)
            if (s->fold_of[training->rows[k]] != fold)
                others[count++] = training->rows[k];
        if (training->problem.scale)
            TRY(training_samples(count, others, task->arena, &s->by_fold[fold]));
        if (fold == 0 || training->problem.scale)
            TRY(gram_share(&s->by_fold[fold].samples,
                           values * (training->problem.scale ? 1 : s->folds), task));
    }
    return ERR_NONE;
}

/* Of equal scores, the smoother machine wins. */
static bool beats(struct svm_score a, struct svm_score b)
{
    if (isnan(a.score) || isnan(b.score))
        return !isnan(a.score);
    return a.score != b.score ? a.score > b.score : a.C != b.C ? a.C < b.C : a.gamma < b.gamma;
}

static void score_cells(const struct search *s, struct svm_score *scores, struct svm_tuning *tuning)
{
    const struct training *t = s->training;
    *tuning = (struct svm_tuning){s->C.size * s->gamma.size,
                                  scores,
                                  {t->problem.C, t->problem.kernel.gamma, NAN},
                                  0,
                                  s->folds};
    for (int cell = 0; cell < tuning->count; cell++) {
        const bool whole = s->fits[cell] == s->folds * s->pairs;
        scores[cell] =
            (struct svm_score){s->C.values[cell % s->C.size], s->gamma.values[cell / s->C.size],
                               !whole           ? NAN
                               : t->class_count ? accuracy(s, cell)
                                                : r_squared(s, cell)};
        tuning->best = beats(scores[cell], tuning->best) ? scores[cell] : tuning->best;
    }
    for (int c = 0; c < t->class_count; c++)
        tuning->baseline = larger((double)(t->class_start[c + 1] - t->class_start[c]) / t->count,
                                  tuning->baseline);
}

static enum error_code search_grid(struct search *s, struct training *training,
                                   const struct task *task)
{
    const size_t cells = (size_t)s->C.size * s->gamma.size, n = training->problem.X.rows;
    s->fits = ARENA_ZEROED(task->arena, atomic_int, cells);
    s->votes = ARENA_ZEROED(task->arena, atomic_short, cells * n * training->class_count);
    s->predictions = ARENA_NEW(task->arena, double, training->class_count ? 0 : cells *n);
    TRY(prepare_folds(s, training, task));
    const double work = (training_values_needed(training) + 1e4) * (double)cells * s->folds;
    const enum error_code code =
        spread_pieces(task, s->gamma.size * s->folds * s->pairs, work, climb_C, s);
    return code == ERR_DEADLINE ? ERR_NONE : code;
}

enum error_code tune(struct training *training, const struct svm_options *options,
                     const struct task *task, struct svm_result *result)
{
    struct search s = {.training = training,
                       .options = options,
                       .folds = training->problem.tune->folds,
                       .pairs = pair_count(training->class_count)};
    TRY(choose_grid(&s, task));
    struct svm_score *scores =
        ARENA_NEW(task->arena, struct svm_score, (size_t)s.C.size * s.gamma.size);
    TRY(arena_status(task->arena));
    struct arena scratch = arena_child(task->arena);
    struct task searching = task_in(task, &scratch);
    searching.deadline = SHARE_OF_TIME * task->deadline + (1 - SHARE_OF_TIME) * clock_seconds();
    const enum error_code code = search_grid(&s, training, &searching);
    if (code == ERR_NONE)
        score_cells(&s, scores, &result->tuning);
    arena_free(&scratch);
    TRY(code);
    int unscored = 0;
    for (int cell = 0; cell < result->tuning.count; cell++)
        unscored += isnan(scores[cell].score);
    if (unscored)
        warnings_add(
            &result->outcome.warnings, task->arena,
            "Time ran out with %d of the grid's %d points unscored. Raise the time limit, or "
            "search a smaller grid.",
            unscored, result->tuning.count);
    training->problem.C = result->tuning.best.C;
    training->problem.kernel.gamma = training->samples.kernel.gamma = result->tuning.best.gamma;
    return ERR_NONE;
}
