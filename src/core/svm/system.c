#include "core/svm/system.h"

#include "core/kkt/dense.h"
#include "core/kkt/lowrank.h"
#include "core/linalg/panel.h"
#include "core/svm/gram.h"

/* Up to this size the dense back end is quick enough, and it is the more accurate. */
enum { ALWAYS_DENSE = 150 };

struct system_size system_size_of(const struct dual *dual)
{
    const struct matrix *X = &dual->samples->X;
    const double n = dual->size, d = X->cols, per_row = (double)matrix_stored(X) / X->rows;
    const struct system_size dense = {false, n * n * (n / 100 + 3) + 1e3, 20 * n * n};
    const double fold = per_row * per_row * (X->start ? 0.5 : 0.04);
    const struct system_size low_rank = {true, n * (fold + 8 * per_row + 60) + d * d * d / 100,
                                         n * (12 * per_row + 600) + 12 * d * d};
    const bool possible = dual->samples->kernel.kind == SVM_LINEAR && n > ALWAYS_DENSE;
    return possible && low_rank.nanoseconds_per_iteration < dense.nanoseconds_per_iteration
               ? low_rank
               : dense;
}

static enum error_code fill_kernel(const struct dual *dual, const double *root,
                                   const struct task *task, double *P)
{
    struct basis basis;
    const size_t stride = basis_padded(dual->points);
    double *K = ARENA_NEW(task->arena, double, dual->points *stride);
    TRY(arena_status(task->arena));
    TRY(basis_create(dual->samples, FLOAT64, dual->points, dual->rows, task->arena, &basis));
    TRY(gram_fill(&basis, task, K));
    for (int s = 0; s < dual->size; s++)
        for (int t = 0; t < dual->size; t++)
            *P++ = root[s] * root[t] * K[dual_point(dual, s) * stride + dual_point(dual, t)];
    return ERR_NONE;
}

static enum error_code create_dense(const struct dual *dual, const double *root,
                                    const struct matrix *E, const struct task *task,
                                    struct kkt *kkt)
{
    double *values = ARENA_NEW(task->arena, double, (size_t)dual->size * dual->size);
    TRY(arena_status(task->arena));
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = fill_kernel(dual, root, &in_scratch, values);
    arena_free(&scratch);
    TRY(code);
    return kkt_dense_create(&(struct matrix){dual->size, dual->size, .values = values}, E, task,
                            kkt);
}

static enum error_code create_low_rank(const struct dual *dual, const double *root,
                                       const struct matrix *E, const struct task *task,
                                       struct kkt *kkt)
{
    const struct matrix *X = &dual->samples->X;
    const double *centre = dual->samples->centre;
    size_t stored = (size_t)dual->size * E->rows;
    for (int t = 0; t < dual->size; t++)
        stored += matrix_row(X, dual->rows[dual_point(dual, t)]).count;
    double *values = ARENA_NEW(task->arena, double, stored + PANEL_OVERREAD);
    int *start = X->start ? ARENA_ZEROED(task->arena, int, (size_t)dual->size + 1) : NULL;
    int *index = X->start ? ARENA_NEW(task->arena, int, int_count(stored)) : NULL;
    TRY(arena_status(task->arena));
    size_t at = 0;
    for (int t = 0; t < dual->size; t++) {
        const struct row row = matrix_row(X, dual->rows[dual_point(dual, t)]);
        for (int k = 0; k < row.count + E->rows; k++, at++) {
            const int e = k - row.count;
            values[at] =
                e < 0 ? root[t] * (row.values[k] - (centre ? centre[k] : 0)) : matrix_at(E, e, t);
            if (index)
                index[at] = e < 0 ? row_column(row, k) : X->cols + e;
        }
        if (start)
            start[t + 1] = (int)at;
    }
    return kkt_lowrank_create(&(struct matrix){dual->size, X->cols + E->rows, values, start, index},
                              E, task, kkt);
}

enum error_code system_create(const struct dual *dual, const double *root, const struct matrix *E,
                              const struct task *task, struct kkt *kkt)
{
    return (system_size_of(dual).low_rank ? create_low_rank : create_dense)(dual, root, E, task,
                                                                            kkt);
}
