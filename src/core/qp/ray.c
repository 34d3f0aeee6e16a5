#include "core/qp/ray.h"

#include "core/linalg/product.h"
#include "core/linalg/stack.h"
#include "core/qp/correction.h"

/* Bounds on every pivot would rule out the dual form. A limit on the blocks' traces holds the
 * pivots in just as well, so it takes the place of those that the problem does not have itself. */
static enum error_code limit_traces(const struct qp_data *data, const double *units,
                                    struct arena *arena, struct qp_data *program)
{
    int *pivot_row = NULL;
    TRY(qp_find_pivots(data, arena, &pivot_row));
    if (!pivot_row)
        return ERR_NONE;
    const int m = data->G.rows;
    const double *row_units = units + data->n + qp_linear_rows(data);
    struct stack G;
    double *weights = ARENA_ZEROED(arena, double, data->B.rows),
           *trace = ARENA_NEW(arena, double, data->n);
    double *h = ARENA_NEW(arena, double, (size_t)m + 1), *lb = (double *)program->lb,
           *ub = (double *)program->ub;
    TRY(stack_create((size_t)m + 1, data->n, matrix_stored(&data->G) + data->n, arena, &G));
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        semidefinite_add_identity(larger_int(block.order, 1), 1 / row_units[block.first],
                                  weights + block.first);
    }
    matrix_multiply_transposed(&data->B, weights, trace);
    for (int i = 0; i <= m; i++) {
        stack_row(&G, i < m ? matrix_row(&data->G, i) : (struct row){data->n, trace, NULL},
                  i < m ? 1 : -1);
        h[i] = i < m ? program->h[i] : 1;
    }
    for (int j = 0; j < data->n; j++) {
        lb[j] = pivot_row[j] >= 0 && lb[j] < 0 ? -INFINITY : lb[j];
        ub[j] = pivot_row[j] >= 0 && ub[j] > 0 ? INFINITY : ub[j];
    }
    program->G = G.matrix;
    program->h = h;
    program->rows++;
    return ERR_NONE;
}

/*     minimise q'd   subject to   Pd = 0,  Ad = 0,  |d| <= units,
 *
 * with d keeping the cones and the bounds. */
static enum error_code pose_steepest_ray(const struct qp_data *data, const double *units,
                                         struct arena *arena, struct qp_data *program)
{
    const int n = data->n;
    const size_t equalities = (size_t)data->A.rows + n;
    struct stack A;
    double *h = ARENA_NEW(arena, double, data->G.rows),
           *b = ARENA_ZEROED(arena, double, equalities + data->B.rows);
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    TRY(stack_create(equalities, n, matrix_stored(&data->A) + matrix_stored(&data->P), arena, &A));
    for (int i = 0; i < data->G.rows; i++)
        h[i] = isinf(data->h[i]) ? INFINITY : 0;
    for (int i = 0; i < data->A.rows; i++)
        stack_row(&A, matrix_row(&data->A, i), 1);
    for (int j = 0; j < n; j++) {
        if (matrix_row(&data->P, j).count)
            stack_row(&A, matrix_row(&data->P, j), 1);
        lb[j] = isinf(data->lb[j]) ? -units[j] : 0;
        ub[j] = isinf(data->ub[j]) ? units[j] : 0;
    }
    *program = (struct qp_data){.n = n,
                                .rows = data->G.rows + A.matrix.rows,
                                .P = matrix_of_zeros(n, n, arena),
                                .G = data->G,
                                .A = A.matrix,
                                .q = data->q,
                                .h = h,
                                .b = b,
                                .lb = lb,
                                .ub = ub};
    qp_give_blocks(data, data->B, b, program);
    TRY(limit_traces(data, units, arena, program));
    return matrix_compact(&A.matrix, arena, &program->A);
}

/* Whether the steepest ray's slope is more than noise. */
static bool descends(const struct qp_data *data, const double *units, double slope)
{
    double steepest = 0;
    for (int j = 0; j < data->n; j++)
        steepest += fabs(data->q[j]) * units[j];
    return slope < -QP_NEGLIGIBLE[0] * steepest;
}

struct ray_hunt {
    struct qp_verifier *verifier;
    const double *units, *weight;
    double *candidate;
    bool found;
};

static bool gives_ray(void *context, const struct qp_answer *answer, double merit)
{
    struct ray_hunt *hunt = context;
    for (int attempt = 0; attempt < QP_ATTEMPTS && !hunt->found && merit < 1; attempt++) {
        qp_drop_negligible(hunt->verifier->data->n, answer->x, hunt->weight, QP_NEGLIGIBLE[attempt],
                           hunt->candidate);
        hunt->found = qp_verify_ray(hunt->verifier, hunt->units, hunt->candidate);
    }
    return hunt->found;
}

enum error_code qp_find_ray(struct qp_verifier *verifier, const double *units,
                            struct qp_effort effort, double **ray)
{
    const struct qp_data *data = verifier->data;
    struct qp_data program;
    struct qp_answer answer;
    double *candidate = ARENA_NEW(effort.task->arena, double, data->n);
    double *weight = ARENA_NEW(effort.task->arena, double, data->n);
    struct ray_hunt hunt = {verifier, units, weight, candidate, false};
    *ray = NULL;
    TRY(pose_steepest_ray(data, units, effort.task->arena, &program));
    for (int j = 0; j < data->n; j++)
        weight[j] = 1 / units[j];
    TRY(qp_solve_auxiliary(&program, effort, (struct qp_watcher){gives_ray, &hunt, NULL}, &answer));
    *ray = gives_ray(&hunt, &answer, 0) ? candidate : NULL;
    if (*ray || !descends(data, units, answer.objective))
        return ERR_NONE;
    /* Failing that, a ray along all the inequalities has none left to break. */
    for (int round = 0; round < 2 * QP_CORRECTION_ROUNDS && !*ray; round++) {
        const struct qp_correction correction = {
            &program, answer.x, weight, round < QP_CORRECTION_ROUNDS ? QP_SPARE : INFINITY};
        TRY(qp_correct(correction, round % QP_CORRECTION_ROUNDS, effort, candidate));
        *ray = qp_verify_ray(verifier, units, candidate) ? candidate : NULL;
    }
    return ERR_NONE;
}
