/* A piece of the search takes one gamma, one fold and one pair of classes through every C in rising
 * order, each fit starting from the one before. Pieces run gamma by gamma, so that a search which
 * runs out of time has whole scores. */
#include "core/svm/tune.h"

#include "core/base/simd.h"
#include "core/base/spread.h"
#include "core/svm/fold.h"
#include "core/svm/gram.h"
#include "core/svm/grid.h"

#include <math.h>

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
    double right = 0;
    for (int c = 0; c < t->class_count; c++)
        for (int k = t->class_start[c]; k < t->class_start[c + 1]; k++) {
            const atomic_short *votes =
                s->votes + (cell * t->problem.X.rows + t->rows[k]) * t->class_count;
            int winner = 0;
            for (int other = 1; other < t->class_count; other++)
                winner = votes[other] > votes[winner] ? other : winner;
            right += winner == c ? t->weights[t->rows[k]] : 0;
        }
    return right / training_weight(t, 0, t->count);
}

static double r_squared(const struct search *s, size_t cell)
{
    const struct training *t = s->training;
    const double *targets = t->problem.targets,
                 *predictions = s->predictions + cell * t->problem.X.rows;
    const double total = training_weight(t, 0, t->count);
    double mean = 0, errors = 0, spread = 0;
    for (int k = 0; k < t->count; k++)
        mean += t->weights[t->rows[k]] * targets[t->rows[k]] / total;
    for (int k = 0; k < t->count; k++) {
        const int i = t->rows[k];
        errors += t->weights[i] * pow(targets[i] - predictions[i], 2);
        spread += t->weights[i] * pow(targets[i] - mean, 2);
    }
    return spread > 0 ? 1 - errors / spread : errors == 0;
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
    const double total = training_weight(t, 0, t->count);
    for (int c = 0; c < t->class_count; c++)
        tuning->baseline = larger(
            training_weight(t, t->class_start[c], t->class_start[c + 1]) / total, tuning->baseline);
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
    TRY(grid_choose(training, task, &s.C, &s.gamma));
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
