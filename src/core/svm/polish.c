#include "core/svm/polish.h"

#include "core/linalg/vector.h"
#include "core/svm/gram.h"

#include <lapacke.h>

enum { MOST_FREE = 500, ROUNDS = 4 };

/* The factors of [K E'; E 0] over the free variables, with a row of E for each group. */
struct face {
    int count, order;
    int *variables, *rows;
    double *factors;
    lapack_int *pivots;
};

static enum error_code find_free(const struct dual *dual, const double *beta, struct arena *arena,
                                 struct face *face)
{
    *face = (struct face){.variables = ARENA_NEW(arena, int, dual->size),
                          .rows = ARENA_NEW(arena, int, dual->size)};
    TRY(arena_status(arena));
    for (int t = 0; t < dual->size; t++)
        if (beta[t] > dual->lower[t] && beta[t] < dual->upper[t]) {
            face->variables[face->count] = t;
            face->rows[face->count++] = dual->rows[dual_point(dual, t)];
        }
    face->order = face->count + dual->groups;
    return ERR_NONE;
}

static enum error_code factor(const struct dual *dual, const struct task *task, struct face *face,
                              bool *regular)
{
    const size_t stride = basis_padded(face->count), order = face->order;
    double *K = ARENA_NEW(task->arena, double, stride * face->count);
    double *M = face->factors = ARENA_ZEROED(task->arena, double, order *order);
    face->pivots = ARENA_NEW(task->arena, lapack_int, order);
    TRY(arena_status(task->arena));
    struct basis basis;
    TRY(basis_create(dual->samples, FLOAT64, face->count, face->rows, task->arena, &basis));
    TRY(gram_fill(&basis, task, K));
    for (int k = 0; k < face->count; k++) {
        const size_t sum = face->count + dual_group(dual, face->variables[k]);
        vector_copy(face->count, K + k * stride, M + k * order);
        M[k * order + sum] = M[sum * order + k] = 1;
    }
    *regular = LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, face->order, face->order, M, face->order,
                                   face->pivots) == 0;
    return ERR_NONE;
}

/* beta is the point, moved so that every free variable calls for the same intercept. */
static void step_from(const struct dual *dual, const struct face *face, const struct checked *point,
                      double *step, double *beta)
{
    vector_fill(face->order, 0, step);
    for (int k = 0; k < face->count; k++) {
        const int t = face->variables[k];
        step[k] = -(point->f[dual_point(dual, t)] + dual->cost[t] +
                    point->verdict.levels[dual_group(dual, t)]);
    }
    LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', face->order, 1, face->factors, face->order,
                        face->pivots, step, face->order);
    vector_copy(dual->size, point->beta, beta);
    for (int k = 0; k < face->count; k++)
        beta[face->variables[k]] += step[k];
}

enum error_code polish(struct verifier *verifier, const struct task *task)
{
    const struct dual *dual = verifier->dual;
    struct face face;
    bool regular = false;
    if (verifier_passed(verifier))
        return ERR_NONE;
    TRY(find_free(dual, verifier->best.beta, task->arena, &face));
    if (face.count == 0 || face.count > MOST_FREE)
        return ERR_NONE;
    double *step = ARENA_NEW(task->arena, double, face.order);
    double *beta = ARENA_NEW(task->arena, double, dual->size);
    TRY(factor(dual, task, &face, &regular));
    for (int round = 0; regular && round < ROUNDS && !verifier_passed(verifier); round++) {
        TRY(task_poll(task));
        step_from(dual, &face, round ? &verifier->latest : &verifier->best, step, beta);
        TRY(verifier_offer(verifier, beta));
    }
    return ERR_NONE;
}
