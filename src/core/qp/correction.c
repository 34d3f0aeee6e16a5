#include "core/qp/correction.h"

#include "core/linalg/product.h"
#include "core/linalg/stack.h"

enum { STEPS_PER_ROUND = 4 };

enum error_code qp_pose_balanced_sums(const struct qp_data *data, struct arena *arena,
                                      struct qp_data *cone)
{
    struct stack C, G, A;
    struct matrix columns;
    const double *zeros = ARENA_ZEROED(arena, double, data->n);
    TRY(stack_create(data->rows, data->n, qp_linear_entries(data), arena, &C));
    TRY(stack_create(data->n, data->rows, qp_linear_entries(data), arena, &G));
    TRY(stack_create(data->n, data->rows, qp_linear_entries(data), arena, &A));
    for (int r = 0; r < data->rows; r++)
        stack_row(&C, qp_row(data, r), 1);
    TRY(matrix_transpose(&C.matrix, arena, &columns));
    for (int j = 0; j < data->n; j++) {
        const bool no_lower = isinf(data->lb[j]), no_upper = isinf(data->ub[j]);
        if (no_lower || no_upper)
            stack_row(no_lower && no_upper ? &A : &G, matrix_row(&columns, j), no_lower ? 1 : -1);
    }
    *cone = (struct qp_data){.n = data->rows,
                             .rows = G.matrix.rows + A.matrix.rows,
                             .G = G.matrix,
                             .A = A.matrix,
                             .h = zeros,
                             .b = zeros};
    return ERR_NONE;
}

/* Adds the terms of row'v as shares of their total magnitude, unless it is below -spare of that. */
static void stack_shares(struct stack *stack, struct row row, double spare, const double *v)
{
    double size = 0;
    for (int k = 0; k < row.count; k++)
        size += fabs(row.values[k] * v[row_column(row, k)]);
    if (!isnormal(size) || row_dot(row, v) < -spare * size)
        return;
    stack_row(stack, (struct row){0}, 1);
    for (int k = 0; k < row.count; k++)
        stack_entry(stack, row_column(row, k), row.values[k] * v[row_column(row, k)] / size);
}

/*     minimise |w - 1|^2 / 2   subject to   the entries v w zeroing the cone's tight rows
 *
 * Each row is divided by its terms at v, so that small ones are solved for as well as large ones.
 * An inequality is tight unless it has more than that share to spare. */
static enum error_code pose_correction(const struct qp_data *cone, const double *v, double spare,
                                       struct arena *arena, struct qp_data *program)
{
    const int n = cone->n;
    struct stack P, A;
    const double *b = ARENA_ZEROED(arena, double, cone->rows);
    double *q = ARENA_NEW(arena, double, n);
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    TRY(stack_create(n, n, n, arena, &P));
    TRY(stack_create(cone->rows, n, qp_linear_entries(cone), arena, &A));
    for (int j = 0; j < n; j++) {
        stack_row(&P, (struct row){0}, 1);
        stack_entry(&P, j, 1);
        q[j] = -1;
        lb[j] = -INFINITY;
        ub[j] = INFINITY;
    }
    for (int r = 0; r < qp_linear_rows(cone); r++)
        if (!isinf(qp_row_upper(cone, r)))
            stack_shares(&A, qp_row(cone, r), r < cone->G.rows ? spare : INFINITY, v);
    *program = (struct qp_data){.n = n,
                                .rows = A.matrix.rows,
                                .P = P.matrix,
                                .G = matrix_of_zeros(0, n, arena),
                                .A = A.matrix,
                                .q = q,
                                .h = b,
                                .b = b,
                                .lb = lb,
                                .ub = ub};
    return matrix_compact(&A.matrix, arena, &program->A);
}

static enum error_code correct(struct qp_correction c, int round, struct qp_effort effort,
                               double *v)
{
    struct qp_data program;
    struct qp_answer answer;
    if (round % QP_ROUNDS_PER_ATTEMPT == 0)
        qp_drop_negligible(c.cone->n, c.rough, c.weight,
                           QP_NEGLIGIBLE[round / QP_ROUNDS_PER_ATTEMPT], v);
    TRY(pose_correction(c.cone, v, c.spare, effort.task->arena, &program));
    int budget = smaller_int(STEPS_PER_ROUND, *effort.budget);
    const int granted = budget;
    TRY(qp_solve_auxiliary(&program, (struct qp_effort){effort.task, &budget},
                           (struct qp_watcher){0}, &answer));
    *effort.budget -= granted - budget;
    for (int k = 0; k < c.cone->n; k++)
        v[k] = answer.x[k] > QP_NEGLIGIBLE[0] ? v[k] * answer.x[k] : 0;
    return ERR_NONE;
}

/* A round in memory of its own, as there may be many. */
enum error_code qp_correct(struct qp_correction c, int round, struct qp_effort effort, double *v)
{
    struct arena scratch = arena_child(effort.task->arena);
    const struct task in_scratch = task_in(effort.task, &scratch);
    const enum error_code code =
        correct(c, round, (struct qp_effort){&in_scratch, effort.budget}, v);
    arena_free(&scratch);
    return code;
}
