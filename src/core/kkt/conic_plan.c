#include "core/kkt/conic_plan.h"

#include "core/linalg/triplets.h"
#include "core/linalg/vector.h"

/* A cone with up to so many variables is always folded, and a system of up to this order is dense.
 */
enum { FEW_VARIABLES = 8, ALWAYS_DENSE = 40 };

static bool is_second_order(const struct kkt_conic_plan *plan, int b)
{
    return b < plan->given.shape.second_order_count;
}

/* Marks with step + 1 the unmarked variables that share a row with one marked step. Returns how
 * many. */
static int reach_further(const struct share *share, int step, int *mark)
{
    int reached = 0;
    for (int r = 0; r < share->B.rows; r++) {
        const struct row row = matrix_row(&share->B, r);
        bool touched = false;
        for (int k = 0; k < row.count; k++)
            touched |= mark[row_column(row, k)] == step && row.values[k] != 0;
        for (int k = 0; k < row.count && touched; k++)
            if (!mark[row_column(row, k)] && row.values[k] != 0) {
                mark[row_column(row, k)] = step + 1;
                reached++;
            }
    }
    return reached;
}

/* Whether the rows are many and tie the variables together every way, so that any factor is dense.
 */
static bool is_tangled(const struct share *share, int *mark)
{
    int tying = 0;
    for (int r = 0; r < share->B.rows; r++)
        tying += matrix_row(&share->B, r).count > 1;
    bool tangled = 2 * tying >= share->count;
    for (int sample = 1; sample <= 3 && tangled; sample++) {
        mark[share->variables[share->count / 4 * sample]] = 1;
        const int near = reach_further(share, 1, mark), beyond = reach_further(share, 2, mark);
        tangled = near >= 0.05 * share->count && near + beyond >= 0.8 * share->count;
        for (int i = 0; i < share->count; i++)
            mark[share->variables[i]] = 0;
    }
    return tangled;
}

static bool suits_folding(const struct share *share, int *local)
{
    return share->count <= FEW_VARIABLES ||
           (double)share->count * share->count <= 3.0 * (double)share->nonzeros ||
           is_tangled(share, local);
}

static enum error_code list_blocks(struct kkt_conic_plan *plan, int *local, struct arena *arena)
{
    const struct cone_shape shape = plan->given.shape;
    for (int b = 0, first = 0; b < plan->block_count; b++) {
        struct planned_block *block = &plan->blocks[b];
        const int size = is_second_order(plan, b)
                             ? shape.sizes[b]
                             : semidefinite_size(shape.orders[b - shape.second_order_count]);
        TRY(share_create(matrix_rows(&plan->given.B, first, size), local, arena, &block->share));
        block->first = first;
        block->kept = is_second_order(plan, b) && !suits_folding(&block->share, local);
        first += size;
    }
    return ERR_NONE;
}

static bool suits_dense(const struct kkt_conic_plan *plan)
{
    const struct conic_matrices *given = &plan->given;
    const double n = given->P.rows, m = given->C.rows;
    double covered = 0;
    for (const struct planned_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++)
        covered += block->kept ? 0 : (double)block->share.count * block->share.count;
    return !given->P.start || n + m <= ALWAYS_DENSE || (!given->C.start && 2 * m >= n) ||
           covered >= 0.5 * n * n;
}

static enum error_code prepare_shares(struct kkt_conic_plan *plan, bool dense, int *local,
                                      const struct task *task)
{
    const struct cone_shape shape = plan->given.shape;
    for (int b = 0; b < plan->block_count; b++) {
        struct planned_block *block = &plan->blocks[b];
        block->kept &= !dense;
        plan->kept_count += block->kept;
        plan->kept_rows += block->kept ? block->share.B.rows + 1 : 0;
        if (is_second_order(plan, b))
            TRY(second_order_share_create(&block->share, !block->kept, local, task,
                                          &block->second_order));
        else
            TRY(semidefinite_share_create(&block->share, shape.orders[b - shape.second_order_count],
                                          local, task->arena, &block->semidefinite));
    }
    return ERR_NONE;
}

static size_t pairs_of(const struct planned_block *block)
{
    return block->kept ? 0 : (size_t)block->share.count * (block->share.count + 1) / 2;
}

/* The upper triangle of P, with a zero wherever a share adds to it. */
static enum error_code outline_triangle(const struct kkt_conic_plan *plan, struct arena *scratch,
                                        struct matrix *upper)
{
    const struct matrix *P = &plan->given.P;
    struct triplet_list entries;
    size_t most = matrix_stored(P);
    for (int b = 0; b < plan->block_count; b++)
        most += pairs_of(&plan->blocks[b]);
    TRY(triplet_list_create(most, scratch, &entries));
    for (int i = 0; i < P->rows; i++)
        for (int k = P->start[i]; k < P->start[i + 1]; k++)
            if (P->index[k] >= i)
                triplet_list_add(&entries, i, P->index[k], P->values[k]);
    for (int b = 0; b < plan->block_count; b++) {
        const struct share *share = &plan->blocks[b].share;
        for (int j = 0; j < share->count && !plan->blocks[b].kept; j++)
            for (int i = j; i < share->count; i++)
                triplet_list_add(&entries, smaller_int(share->variables[i], share->variables[j]),
                                 larger_int(share->variables[i], share->variables[j]), 0);
    }
    return triplet_list_assemble(&entries, P->rows, P->rows, scratch, upper);
}

static enum error_code find_slots(const struct matrix *upper, struct arena *arena,
                                  struct planned_block *block)
{
    const int *variables = block->share.variables;
    int *slot = ARENA_NEW(arena, int, pairs_of(block));
    TRY(arena_status(arena));
    block->share.slots = slot;
    for (int j = 0; j < block->share.count && !block->kept; j++)
        for (int i = j; i < block->share.count; i++) {
            const int row = smaller_int(variables[i], variables[j]);
            *slot++ = 1 + upper->start[row] +
                      row_find(matrix_row(upper, row), larger_int(variables[i], variables[j]));
        }
    return ERR_NONE;
}

/* Both triangles, each entry holding its place among the values. */
static enum error_code number_triangle(const struct kkt_conic_plan *plan,
                                       const struct matrix *upper, struct arena *scratch,
                                       struct arena *arena, struct matrix *P)
{
    const int order = upper->rows + plan->kept_count;
    struct triplet_list entries;
    TRY(triplet_list_create(2 * matrix_stored(upper), scratch, &entries));
    for (int i = 0; i < upper->rows; i++)
        for (int k = upper->start[i]; k < upper->start[i + 1]; k++) {
            triplet_list_add(&entries, i, upper->index[k], 1 + k);
            if (upper->index[k] != i)
                triplet_list_add(&entries, upper->index[k], i, 1 + k);
        }
    return triplet_list_assemble(&entries, order, order, arena, P);
}

static void number_constants(const struct matrix *M, int first_row, struct triplet_list *entries,
                             double *values, int *count)
{
    for (int i = 0; i < M->rows; i++) {
        const struct row row = matrix_row(M, i);
        for (int k = 0; k < row.count; k++)
            if (row.values[k] != 0) {
                values[*count] = row.values[k];
                triplet_list_add(entries, first_row + i, row_column(row, k), (*count)++);
            }
    }
}

static void number_rows(struct kkt_conic_plan *plan, struct triplet_list *entries, double *values)
{
    const int n = plan->given.P.rows, m = plan->given.C.rows;
    int count = plan->triangle_end;
    number_constants(&plan->given.C, 0, entries, values, &count);
    for (int b = 0, row = m; b < plan->block_count; b++)
        if (plan->blocks[b].kept) {
            number_constants(&plan->blocks[b].share.B, row, entries, values, &count);
            row += plan->blocks[b].share.B.rows + 1;
        }
    plan->constant_end = count;
    for (int b = 0, row = m, extra = n; b < plan->block_count; b++) {
        const struct share *share = &plan->blocks[b].share;
        if (!plan->blocks[b].kept)
            continue;
        for (int i = 0; i < share->B.rows; i++)
            triplet_list_add(entries, row++, extra, count++);
        for (int i = 0; i < share->count; i++)
            triplet_list_add(entries, row, share->variables[i], count++);
        row++;
        extra++;
    }
    plan->value_count = count;
}

static enum error_code analyse_sparse(struct kkt_conic_plan *plan, struct arena *scratch,
                                      const struct task *task)
{
    struct matrix upper, P, C;
    struct triplet_list entries;
    size_t most = matrix_stored(&plan->given.C) + plan->kept_rows;
    TRY(outline_triangle(plan, scratch, &upper));
    for (struct planned_block *block = plan->blocks; block < plan->blocks + plan->block_count;
         block++) {
        TRY(find_slots(&upper, task->arena, block));
        most += block->kept ? block->share.nonzeros + block->share.count : 0;
    }
    plan->triangle_end = 1 + upper.start[upper.rows];
    double *values = ARENA_ZEROED(task->arena, double, plan->triangle_end + most);
    TRY(arena_status(task->arena));
    TRY(triplet_list_create(most, scratch, &entries));
    vector_copy(plan->triangle_end - 1, upper.values, values + 1);
    number_rows(plan, &entries, values);
    plan->values = values;
    TRY(number_triangle(plan, &upper, scratch, task->arena, &P));
    TRY(triplet_list_assemble(&entries, plan->given.C.rows + plan->kept_rows, P.rows, task->arena,
                              &C));
    return kkt_sparse_analyse(&P, &C, task, &plan->sparse);
}

enum error_code kkt_conic_analyse(const struct conic_matrices *matrices, const struct task *task,
                                  const struct kkt_conic_plan **out)
{
    const int count = matrices->shape.second_order_count + matrices->shape.semidefinite_count;
    const struct kkt_conic_plan empty = {
        *matrices, count, .blocks = ARENA_ZEROED(task->arena, struct planned_block, count)};
    struct kkt_conic_plan *plan = ARENA_COPY(task->arena, struct kkt_conic_plan, &empty, 1);
    int *local = ARENA_ZEROED(task->arena, int, matrices->P.rows);
    TRY(arena_status(task->arena));
    *out = plan;
    TRY(list_blocks(plan, local, task->arena));
    const bool dense = suits_dense(plan);
    TRY(prepare_shares(plan, dense, local, task));
    struct arena scratch = arena_child(task->arena);
    const enum error_code code = dense ? ERR_NONE : analyse_sparse(plan, &scratch, task);
    arena_free(&scratch);
    return code;
}
