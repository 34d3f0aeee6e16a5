#include "core/qp/repair.h"

#include "core/base/simd.h"
#include "core/linalg/eigen.h"

#include <math.h>

/* An eigendecomposition cannot be interrupted, and beyond this order it takes minutes. */
enum { MOST_COUPLED = 5000 };

/* The part of P that has entries off the diagonal. */
struct block {
    int order;
    int *place; /* of each variable in the block, or -1 */
    int *variable;
    double *values;
};

static enum error_code gather_block(const struct matrix *P, const struct task *task,
                                    struct block *block)
{
    *block = (struct block){0, ARENA_NEW(task->arena, int, P->rows),
                            ARENA_NEW(task->arena, int, P->rows), NULL};
    TRY(arena_status(task->arena));
    for (int j = 0; j < P->rows; j++) {
        const struct row row = matrix_row(P, j);
        const bool coupled = !row.index || row.count > 1 || (row.count == 1 && row.index[0] != j);
        block->variable[block->order] = j;
        block->place[j] = coupled ? block->order++ : -1;
    }
    if (block->order > MOST_COUPLED)
        return error_invalid(
            task->error, "/repair",
            "P is not convex, and it couples %d variables where repair handles %d. "
            "Make it convex before sending it, for instance by adding to its diagonal.",
            block->order, MOST_COUPLED);
    block->values = ARENA_ZEROED(task->arena, double, (size_t)block->order * block->order);
    TRY(arena_status(task->arena));
    for (int i = 0; i < block->order; i++) {
        const struct row row = matrix_row(P, block->variable[i]);
        for (int k = 0; k < row.count; k++)
            block->values[(size_t)i * block->order + block->place[row_column(row, k)]] =
                row.values[k];
    }
    return ERR_NONE;
}

static void note_eigenvalue(double value, struct qp_repair *repair)
{
    repair->least_eigenvalue = smaller(repair->least_eigenvalue, value);
    repair->distance = hypot(repair->distance, smaller(value, 0));
    repair->relative_distance = hypot(repair->relative_distance, value); /* the norm, for now */
}

static enum error_code project_block(struct block *block, const struct task *task,
                                     struct qp_repair *repair)
{
    const int order = block->order;
    double *values = ARENA_NEW(task->arena, double, order);
    double *projected = ARENA_NEW(task->arena, double, (size_t)order *order);
    struct eigen *eigen = eigen_create(order, task->arena);
    TRY(arena_status(task->arena));
    if (!eigen_project(eigen, 0, block->values, values, projected))
        return error_invalid(
            task->error, "/P",
            "The eigenvalues of P could not be computed. Scale it to sizes nearer 1.");
    for (int k = 0; k < order; k++)
        note_eigenvalue(values[k], repair);
    for (int j = 0; j < order; j++)
        for (int i = 0; i < j; i++)
            projected[i + (size_t)j * order] = projected[j + (size_t)i * order];
    block->values = projected;
    return ERR_NONE;
}

static enum error_code reassemble(struct matrix *P, const struct block *block, struct arena *arena,
                                  struct qp_repair *repair)
{
    const size_t most = (size_t)block->order * block->order + P->rows;
    int *start = ARENA_ZEROED(arena, int, (size_t)P->rows + 1),
        *index = ARENA_NEW(arena, int, most);
    double *values = ARENA_NEW(arena, double, most);
    TRY(arena_status(arena));
    for (int i = 0, count = 0; i < P->rows; start[++i] = count) {
        if (block->place[i] < 0) {
            note_eigenvalue(matrix_at(P, i, i), repair);
            index[count] = i;
            values[count++] = larger(matrix_at(P, i, i), 0);
        }
        for (int k = 0; k < block->order && block->place[i] >= 0; k++) {
            index[count] = block->variable[k];
            values[count++] = block->values[(size_t)block->place[i] * block->order + k];
        }
    }
    return matrix_compact(&(struct matrix){P->rows, P->cols, values, start, index}, arena, P);
}

enum error_code qp_project(struct matrix *P, const struct task *task, struct qp_repair *repair)
{
    struct block block;
    *repair = (struct qp_repair){0};
    TRY(gather_block(P, task, &block));
    TRY(project_block(&block, task, repair));
    TRY(reassemble(P, &block, task->arena, repair));
    repair->relative_distance = repair->distance / repair->relative_distance;
    return ERR_NONE;
}
