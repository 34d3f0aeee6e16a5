#include "core/svm/smo.h"

#include "core/base/simd.h"
#include "core/linalg/panel.h"
#include "core/svm/gram.h"

#include <math.h>

typedef float floats __attribute__((vector_size(32), may_alias));
typedef int ints __attribute__((vector_size(32), may_alias));
enum { LANES = 8 };

/* Float32 cannot tell a curvature below this share of the diagonal from zero. */
static const float LEAST_CURVATURE = 1e-6F;

struct smo {
    const struct working_set *set;
    double *beta;
    int padded;
    float *wanted, *diagonal;
    /* For each group: zero, or infinite for what is outside it or cannot move that way. */
    float *no_rise[2], *no_fall[2];

    struct basis basis;
    struct packed probes;
    float **rows, *next_row; /* kernel rows are computed when first needed */
    double *wide_row;
    int rows_computed;
};

static const float *kernel_row(struct smo *smo, int i)
{
    if (smo->rows[i])
        return smo->rows[i];
    const int count = smo->set->count;
    const bool wide = smo->basis.precision == FLOAT64;
    float *row = smo->rows[i] = smo->next_row;
    smo->next_row += smo->padded;
    smo->rows_computed++;
    basis_evaluate(&smo->basis, &smo->probes,
                   (struct block){i, 1, 0, count, wide ? (void *)smo->wide_row : row, smo->padded});
    if (wide)
        panel_float32.store(count, smo->wide_row, NULL, row);
    for (int k = count; k < smo->padded; k++)
        row[k] = 0;
    return row;
}

static void note_bounds(const struct smo *smo, int i)
{
    const struct dual *dual = smo->set->dual;
    const int t = smo->set->variables[i], group = dual_group(dual, t);
    smo->no_rise[group][i] = smo->beta[t] < dual->upper[t] ? 0 : INFINITY;
    smo->no_fall[group][i] = smo->beta[t] > dual->lower[t] ? 0 : INFINITY;
}

/* The largest value seen in each lane, and where. */
struct leaders {
    floats value;
    ints index;
};

INLINED void challenge(struct leaders *leaders, const floats *value, int at)
{
    const ints wins = *value > leaders->value;
    leaders->value = (floats)(((ints)*value & wins) | ((ints)leaders->value & ~wins));
    leaders->index = (at & wins) | (leaders->index & ~wins);
}

struct leader {
    float value;
    int index;
};

INLINED struct leader overall(const struct leaders *leaders)
{
    int best = 0;
    for (int lane = 1; lane < LANES; lane++)
        best = leaders->value[lane] > leaders->value[best] ? lane : best;
    return (struct leader){leaders->value[best], leaders->index[best] + best};
}

struct move {
    float step;
    const float *risen, *fallen; /* kernel rows */
};

/* Applies the last move, and finds the variable of a group that most wants to rise. */
INLINED struct leader find_riser(const struct smo *smo, struct move move, int group)
{
    struct leaders even = {(floats){0} - INFINITY, {0}}, odd = even;
    const floats *no_rise = (const floats *)smo->no_rise[group];
    const floats *risen = (const floats *)move.risen, *fallen = (const floats *)move.fallen;
    floats *wanted = (floats *)smo->wanted;
    for (int k = 0, end = smo->padded / LANES; k < end; k += 2) {
        const floats first = (wanted[k] -= move.step * (risen[k] - fallen[k])) - no_rise[k];
        const floats second =
            (wanted[k + 1] -= move.step * (risen[k + 1] - fallen[k + 1])) - no_rise[k + 1];
        challenge(&even, &first, k * LANES);
        challenge(&odd, &second, (k + 1) * LANES);
    }
    const struct leader a = overall(&even), b = overall(&odd);
    return b.value > a.value ? b : a;
}

INLINED float curvature_of(float diagonals, float between)
{
    const float curvature = diagonals - 2 * between,
                least = LEAST_CURVATURE * fabsf(diagonals) + 1e-30F;
    return curvature > least ? curvature : least;
}

/* Finds the partner that gains most by falling while the riser rises, and the group's violation. */
INLINED int find_faller(const struct smo *smo, struct leader riser, const float *row, int group,
                        float *gains, float *violation)
{
    const float *wanted = smo->wanted, *no_fall = smo->no_fall[group], *diagonal = smo->diagonal;
    const float own = diagonal[riser.index];
    const int padded = smo->padded;
    float worst = 0;
#pragma omp simd reduction(max : worst)
    for (int k = 0; k < padded; k++) {
        const float difference = riser.value - wanted[k] - no_fall[k],
                    lead = difference > 0 ? difference : 0;
        gains[k] = lead * lead / curvature_of(own + diagonal[k], row[k]);
        worst = lead > worst ? lead : worst;
    }
    struct leaders even = {{0}, {0}}, odd = even;
    for (int k = 0; k < padded; k += 2 * LANES) {
        challenge(&even, (const floats *)(gains + k), k);
        challenge(&odd, (const floats *)(gains + k + LANES), k + LANES);
    }
    const struct leader a = overall(&even), b = overall(&odd);
    *violation = a.value > 0 || b.value > 0 ? worst : 0;
    return b.value > a.value ? b.index : a.index;
}

static struct move exchange(struct smo *smo, int i, int j)
{
    const struct dual *dual = smo->set->dual;
    const int s = smo->set->variables[i], t = smo->set->variables[j];
    const float *risen = kernel_row(smo, i), *fallen = kernel_row(smo, j);
    const double up = dual->upper[s] - smo->beta[s], down = smo->beta[t] - dual->lower[t];
    const double ideal = (smo->wanted[i] - smo->wanted[j]) /
                         curvature_of(smo->diagonal[i] + smo->diagonal[j], risen[j]);
    const double step = smaller(ideal, smaller(up, down));
    smo->beta[s] = step >= up * (1 - 1e-12) ? dual->upper[s] : smo->beta[s] + step;
    smo->beta[t] = step >= down * (1 - 1e-12) ? dual->lower[t] : smo->beta[t] - step;
    note_bounds(smo, i);
    note_bounds(smo, j);
    return (struct move){(float)step, risen, fallen};
}

/* Two groups take turns. */
VECTORISED static void iterate(struct smo *smo, float *gains, struct smo_run *run)
{
    const int groups = smo->set->dual->groups;
    struct move move = {0, smo->diagonal, smo->diagonal};
    int satisfied = 0;
    for (int group = 0; satisfied < groups && run->steps < run->max_steps;
         group = (group + 1) % groups) {
        const struct leader riser = find_riser(smo, move, group);
        float violation = 0;
        const int faller =
            riser.value > -INFINITY
                ? find_faller(smo, riser, kernel_row(smo, riser.index), group, gains, &violation)
                : 0;
        satisfied = violation > run->tolerance ? 0 : satisfied + 1;
        move.step = 0;
        if (!satisfied) {
            move = exchange(smo, riser.index, faller);
            run->steps++;
        }
    }
    run->converged = satisfied == groups;
}

/* BLAS is so much quicker for many rows than for one that it pays to have them all. */
static enum error_code prepare_rows(struct smo *smo, const int *rows, const struct task *task)
{
    const struct samples *samples = smo->set->dual->samples;
    const int count = smo->set->count;
    TRY(basis_create(samples, smo->set->precision, count, rows, task->arena, &smo->basis));
    if (samples->layout != LAYOUT_ROWS || samples->shared || smo->basis.precision == FLOAT64)
        return probes_create(&smo->basis, &samples->X, count, rows, task->arena, &smo->probes);
    TRY(gram_fill(&smo->basis, task, smo->next_row));
    for (int i = 0; i < count; i++) {
        smo->rows[i] = smo->next_row + (size_t)i * smo->padded;
        for (int k = count; k < smo->padded; k++)
            smo->rows[i][k] = 0;
    }
    smo->rows_computed = count / 2;
    return ERR_NONE;
}

static void fill_with_infinity(int count, float *values)
{
    for (int k = 0; k < count; k++)
        values[k] = INFINITY;
}

enum error_code smo_solve(const struct working_set *set, const struct task *task, double *beta,
                          struct smo_run *run)
{
    struct arena *arena = task->arena;
    const struct dual *dual = set->dual;
    const int padded = basis_padded(set->count), second = dual->groups > 1 ? padded : 0;
    struct smo smo = {
        .set = set,
        .beta = beta,
        .padded = padded,
        .wanted = ARENA_ZEROED(arena, float, padded),
        .diagonal = ARENA_ZEROED(arena, float, padded),
        .no_rise = {ARENA_NEW(arena, float, padded), ARENA_NEW(arena, float, second)},
        .no_fall = {ARENA_NEW(arena, float, padded), ARENA_NEW(arena, float, second)},
        .rows = ARENA_ZEROED(arena, float *, set->count),
        .next_row = ARENA_NEW(arena, float, (size_t)set->count *padded),
        .wide_row = ARENA_NEW(arena, double, padded),
    };
    int *rows = ARENA_NEW(arena, int, set->count);
    float *gains = ARENA_NEW(arena, float, padded);
    TRY(arena_status(arena));
    for (int group = 0; group < 2; group++) {
        fill_with_infinity(group ? second : padded, smo.no_rise[group]);
        fill_with_infinity(group ? second : padded, smo.no_fall[group]);
    }
    for (int i = 0; i < set->count; i++) {
        rows[i] = dual->rows[dual_point(dual, set->variables[i])];
        smo.wanted[i] = (float)set->wanted[i];
        smo.diagonal[i] = (float)samples_diagonal(dual->samples, rows[i]);
        note_bounds(&smo, i);
    }
    TRY(prepare_rows(&smo, rows, task));
    iterate(&smo, gains, run);
    run->rows_computed = smo.rows_computed;
    return ERR_NONE;
}
