#include "core/kkt/sparse.h"

#include "core/linalg/product.h"
#include "core/linalg/sparse_ldl.h"

enum { TYPICAL_FACTORISATIONS = 15 };

struct kkt_sparse_plan {
    struct matrix P, C;
    double *P_diagonal;
    const struct ldl_plan *ldl;
};

struct sparse_kkt {
    const struct kkt_sparse_plan *plan;
    struct sparse_ldl *ldl;
    double *diagonal;
    const double *values; /* NULL unless the matrices vary */
};

/* The rows of K while they are filled: row i's next entry goes to start[i + 1]. */
struct filling {
    int *start, *index;
    double *values;
};

static void append(struct filling K, int i, int j, double value)
{
    const int slot = K.start[i + 1]++;
    K.index[slot] = j;
    K.values[slot] = value;
}

/* Leaves the length of row i of K in start[i + 2], and P's diagonal in the plan. */
static void count_entries(const struct kkt_sparse_plan *plan, int *start)
{
    const int n = plan->P.rows;
    for (int i = 0; i < n; i++) {
        const struct row row = matrix_row(&plan->P, i);
        for (int k = 0; k < row.count; k++) {
            if (row_column(row, k) == i)
                plan->P_diagonal[i] = row.values[k];
            else
                start[i + 2]++;
        }
    }
    for (int i = 0; i < plan->C.rows; i++) {
        const struct row row = matrix_row(&plan->C, i);
        start[n + i + 2] = row.count;
        for (int k = 0; k < row.count; k++)
            start[row_column(row, k) + 2]++;
    }
}

static void fill_entries(const struct kkt_sparse_plan *plan, struct filling K)
{
    const int n = plan->P.rows;
    for (int i = 0; i < n; i++) {
        const struct row row = matrix_row(&plan->P, i);
        for (int k = 0; k < row.count; k++)
            if (row_column(row, k) != i)
                append(K, i, row_column(row, k), row.values[k]);
    }
    for (int i = 0; i < plan->C.rows; i++) {
        const struct row row = matrix_row(&plan->C, i);
        for (int k = 0; k < row.count; k++) {
            append(K, n + i, row_column(row, k), row.values[k]);
            append(K, row_column(row, k), n + i, row.values[k]);
        }
    }
}

static enum error_code analyse(struct kkt_sparse_plan *plan, struct arena *scratch,
                               const struct task *task)
{
    const int order = plan->P.rows + plan->C.rows;
    const size_t most = matrix_stored(&plan->P) + 2 * matrix_stored(&plan->C);
    const struct filling K = {ARENA_ZEROED(scratch, int, (size_t)order + 2),
                              ARENA_NEW(scratch, int, int_count(most)),
                              ARENA_NEW(scratch, double, most)};
    TRY(arena_status(scratch));
    count_entries(plan, K.start);
    for (int i = 0; i < order; i++)
        K.start[i + 2] += K.start[i + 1];
    fill_entries(plan, K);
    const struct matrix off_diagonal = {order, order, K.values, K.start, K.index};
    return ldl_plan_create(&off_diagonal, (struct ordering_request){NULL, TYPICAL_FACTORISATIONS},
                           task, &plan->ldl);
}

enum error_code kkt_sparse_analyse(const struct matrix *P, const struct matrix *C,
                                   const struct task *task, const struct kkt_sparse_plan **plan)
{
    struct kkt_sparse_plan *created = ARENA_NEW(task->arena, struct kkt_sparse_plan, 1);
    double *P_diagonal = ARENA_ZEROED(task->arena, double, P->rows);
    TRY(arena_status(task->arena));
    *created = (struct kkt_sparse_plan){*P, *C, P_diagonal, NULL};
    *plan = created;
    struct arena scratch = arena_child(task->arena);
    const enum error_code code = analyse(created, &scratch, task);
    arena_free(&scratch);
    return code;
}

const int *kkt_sparse_order(const struct kkt_sparse_plan *plan)
{
    return plan->ldl->order;
}

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct kkt_sparse_plan *plan = ((const struct sparse_kkt *)self)->plan;
    matrix_multiply_symmetric(&plan->P, x, out.Px);
    matrix_multiply_both(&plan->C, x, y, out.Cx, out.Cty);
}

/* A repaired pivot spoils the factor by a term of rank one, which refinement removes. */
static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct sparse_kkt *kkt = self;
    const int n = kkt->plan->P.rows, order = n + kkt->plan->C.rows;
    const double *own = kkt->plan->P_diagonal;
    const struct pivot_signs signs = {n, weights->rho, weights->delta};
    for (int j = 0; j < n; j++)
        kkt->diagonal[j] = (kkt->values ? kkt->values[(int)own[j]] : own[j]) +
                           weights->diagonal[j] + signs.least_positive;
    for (int i = n; i < order; i++)
        kkt->diagonal[i] = -(weights->diagonal[i] + signs.least_negative);
    int repaired = 0;
    return sparse_ldl_factor(kkt->ldl, kkt->diagonal, signs, &repaired);
}

static void solve(void *self, double *v)
{
    sparse_ldl_solve(((const struct sparse_kkt *)self)->ldl, v);
}

enum error_code kkt_sparse_create(const struct kkt_sparse_plan *plan, const struct task *task,
                                  struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, NULL};
    const struct ldl_plan *ldl = plan->ldl;
    struct sparse_kkt *self = ARENA_NEW(task->arena, struct sparse_kkt, 1);
    double *diagonal = ARENA_NEW(task->arena, double, ldl->n);
    TRY(arena_status(task->arena));
    *self = (struct sparse_kkt){plan, NULL, diagonal, NULL};
    const double solve_work = 4.0 * ldl->value_count + 40.0 * ldl->n + 1;
    *kkt = (struct kkt){&ops, self, plan->P.rows, plan->C.rows,
                        .solves_per_factor = 1 + ldl->flops / 3 / solve_work};
    return sparse_ldl_create(ldl, task, &self->ldl);
}

enum error_code kkt_sparse_create_varying(const struct kkt_sparse_plan *plan, const double *values,
                                          const struct task *task, struct kkt *kkt)
{
    static const struct kkt_ops ops = {NULL, factor, solve, NULL};
    TRY(kkt_sparse_create(plan, task, kkt));
    struct sparse_kkt *self = kkt->self;
    kkt->ops = &ops;
    self->values = values;
    sparse_ldl_refer(self->ldl, values);
    return ERR_NONE;
}
