#include "core/kkt/conic_plan.h"

#include "core/base/parallel.h"
#include "core/kkt/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <math.h>

struct conic_kkt {
    const struct kkt_conic_plan *plan;
    const struct task *task;
    const struct cone *cone;
    double delta;
    struct kkt inner;
    double *values;              /* the dense P with the shares, or those that the plan lists */
    double *diagonal, *unknowns; /* of the inner system */
    double *by_variable, *tail, *by_row, *share_work;
};

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    const struct conic_kkt *kkt = self;
    const struct conic_matrices *given = &kkt->plan->given;
    const int m = given->C.rows;
    matrix_multiply_symmetric(&given->P, x, out.Px);
    matrix_multiply_both(&given->C, x, y, out.Cx, out.Cty);
    matrix_multiply_both(&given->B, x, y + m, out.Cx + m, kkt->by_variable);
    vector_add(given->P.rows, 1, kkt->by_variable, out.Cty);
}

static void reset_to_P(const struct conic_kkt *kkt)
{
    const struct kkt_conic_plan *plan = kkt->plan;
    const struct matrix *P = &plan->given.P;
    if (plan->sparse) {
        vector_copy(plan->triangle_end, plan->values, kkt->values);
        return;
    }
    for (int j = 0; j < P->rows; j++) {
        double *upper = kkt->values + (size_t)j * P->rows;
        const struct row row = matrix_row(P, j);
        vector_fill(P->rows - j, 0, upper + j);
        for (int k = row_find(row, j); k < row.count; k++)
            upper[row_column(row, k)] = row.values[k];
    }
}

/* Where the next kept cone goes in the inner system. */
struct cursor {
    double *values, *diagonal;
};

static void keep_cone(const struct conic_kkt *kkt, int b, struct cursor *at)
{
    const struct planned_block *block = &kkt->plan->blocks[b];
    const struct second_order_scaling W = kkt->cone->second_order.scalings[b];
    const double *u = kkt->cone->second_order.u + block->first;
    const double across = W.scale * W.scale, beyond = W.stretch * W.stretch - 1;
    const double length = M_SQRT1_2 * sqrt(across * beyond);
    for (int i = 0; i < block->share.B.rows; i++) {
        *at->values++ = i ? length * u[i] : length;
        *at->diagonal++ = across;
    }
    for (int i = 0; i < block->share.count; i++)
        *at->values++ = M_SQRT1_2 * (block->second_order.head[i] - kkt->tail[i]);
    *at->diagonal++ = across / beyond;
}

static enum error_code add_blocks(const struct conic_kkt *kkt, struct cursor at)
{
    const struct second_order *cones = &kkt->cone->second_order;
    for (int b = 0; b < cones->count; b++) {
        const struct planned_block *block = &kkt->plan->blocks[b];
        second_order_share_tail(&block->share, cones->u + block->first, kkt->by_variable,
                                kkt->tail);
        if (block->kept)
            keep_cone(kkt, b, &at);
        else
            second_order_share_add(&block->share, block->second_order, kkt->tail,
                                   second_order_weights(cones->scalings[b], kkt->delta),
                                   kkt->values);
    }
    for (int b = 0; b < kkt->cone->semidefinite_count; b++) {
        const struct planned_block *block = &kkt->plan->blocks[cones->count + b];
        TRY(semidefinite_share_add(&block->share, block->semidefinite,
                                   kkt->cone->semidefinite[b].hkm, kkt->task, kkt->share_work,
                                   kkt->values));
    }
    return ERR_NONE;
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct conic_kkt *kkt = self;
    const struct kkt_conic_plan *plan = kkt->plan;
    const int n = plan->given.P.rows, m = plan->given.C.rows, inner_n = kkt->inner.variables;
    kkt->cone = weights->cone;
    kkt->delta = weights->delta;
    vector_copy(n, weights->diagonal, kkt->diagonal);
    vector_fill(plan->kept_count, 1, kkt->diagonal + n);
    vector_copy(m, weights->diagonal + n, kkt->diagonal + inner_n);
    reset_to_P(kkt);
    TRY(add_blocks(kkt,
                   (struct cursor){kkt->values + plan->constant_end, kkt->diagonal + inner_n + m}));

    return kkt->inner.ops->factor(
        kkt->inner.self, &(struct kkt_weights){kkt->diagonal, NULL, weights->rho, weights->delta});
}

/* The rows of the folded second-order cones from cone *b up to the next kept one, where *b ends. */
static struct matrix folded_run(const struct conic_kkt *kkt, int *b)
{
    const struct kkt_conic_plan *plan = kkt->plan;
    const int count = kkt->cone->second_order.count, first = plan->blocks[*b].first;
    *b = plan->kept_count ? *b : count;
    while (*b < count && !plan->blocks[*b].kept)
        ++*b;
    const int end = *b < count ? plan->blocks[*b].first : kkt->cone->second_order.size;
    return matrix_rows(&plan->given.B, first, end - first);
}

/* A folded cone has y = H^-1 (B x - c), which moves B' H^-1 c to the variables. */
static void enter_second_order(const struct conic_kkt *kkt, const double *c, double *rows)
{
    const struct second_order *cones = &kkt->cone->second_order;
    if (kkt->plan->kept_count < cones->count)
        second_order_weigh(cones, kkt->delta, c, kkt->by_row);
    for (int b = 0; b < cones->count;) {
        const struct planned_block *block = &kkt->plan->blocks[b];
        const int first = block->first, size = block->share.B.rows;
        if (!block->kept) {
            const struct matrix run = folded_run(kkt, &b);
            matrix_add_transposed(&run, kkt->by_row + first, kkt->unknowns);
            continue;
        }
        vector_copy(size, c + first, rows);
        rows[size] =
            M_SQRT1_2 * (c[first] - vector_dot(size - 1, cones->u + first + 1, c + first + 1));
        rows += size + 1;
        b++;
    }
}

static void leave_second_order(const struct conic_kkt *kkt, const double *rows, double *c)
{
    const struct second_order *cones = &kkt->cone->second_order;
    const struct planned_block *blocks = kkt->plan->blocks;
    if (kkt->plan->kept_count < cones->count) {
        for (int b = 0; b < cones->count; b++) {
            const int first = blocks[b].first;
            const struct matrix run = folded_run(kkt, &b);
            matrix_multiply(&run, kkt->unknowns, kkt->by_row + first);
        }
        for (int i = 0; i < cones->size; i++)
            c[i] = kkt->by_row[i] - c[i];
        second_order_weigh(cones, kkt->delta, c, c);
    }
    for (int b = 0; b < cones->count && kkt->plan->kept_count; b++) {
        const int first = blocks[b].first, size = blocks[b].share.B.rows;
        if (!blocks[b].kept)
            continue;
        vector_copy(size, rows, c + first);
        c[first] += M_SQRT1_2 * rows[size];
        vector_add(size - 1, -M_SQRT1_2 * rows[size], cones->u + first + 1, c + first + 1);
        rows += size + 1;
    }
}

static void solve(void *self, double *v)
{
    const struct conic_kkt *kkt = self;
    const struct conic_matrices *given = &kkt->plan->given;
    const int n = given->P.rows, m = given->C.rows, weighed = kkt->cone->weighed;
    const struct matrix last = matrix_rows(&given->B, given->B.rows - weighed, weighed);
    double *rows = kkt->unknowns + kkt->inner.variables;
    double *c = v + n + m, *d = c + given->B.rows - weighed;
    vector_copy(n, v, kkt->unknowns);
    vector_fill(kkt->plan->kept_count, 0, kkt->unknowns + n);
    vector_copy(m, v + n, rows);
    enter_second_order(kkt, c, rows + m);
    matrix_add_transposed(&last, d, kkt->unknowns);

    kkt->inner.ops->solve(kkt->inner.self, kkt->unknowns);

    vector_copy(n, kkt->unknowns, v);
    vector_copy(m, rows, v + n);
    leave_second_order(kkt, rows + m, c);
    matrix_multiply(&last, v, kkt->by_row);
    cone_weigh(kkt->cone, kkt->by_row);
    for (int i = 0; i < weighed; i++)
        d[i] = kkt->by_row[i] - d[i];
}

static enum error_code create_inner(struct conic_kkt *self)
{
    const struct kkt_conic_plan *plan = self->plan;
    const int n = plan->given.P.rows;
    if (plan->sparse) {
        vector_copy(plan->value_count, plan->values, self->values);
        return kkt_sparse_create_varying(plan->sparse, self->values, self->task, &self->inner);
    }
    const struct matrix P = {n, n, .values = self->values};
    TRY(kkt_dense_create(&P, &plan->given.C, self->task, &self->inner));
    self->inner.ops->sharpen(self->inner.self);
    return ERR_NONE;
}

enum error_code kkt_conic_create(const struct kkt_conic_plan *plan, const struct task *task,
                                 struct kkt *kkt)
{
    static const struct kkt_ops ops = {multiply, factor, solve, NULL};
    struct arena *arena = task->arena;
    const size_t n = plan->given.P.rows, m = plan->given.C.rows;
    const size_t inner_size = n + plan->kept_count + m + plan->kept_rows;
    size_t share_work = 0;
    for (int b = plan->given.shape.second_order_count; b < plan->block_count; b++) {
        const size_t own = semidefinite_share_work(plan->blocks[b].semidefinite);
        share_work = own > share_work ? own : share_work;
    }
    const struct conic_kkt created = {
        .plan = plan,
        .task = task,
        .values = ARENA_ZEROED(arena, double, plan->sparse ? (size_t)plan->value_count : n *n),
        .diagonal = ARENA_NEW(arena, double, inner_size),
        .unknowns = ARENA_NEW(arena, double, inner_size),
        .by_variable = ARENA_ZEROED(arena, double, n),
        .tail = ARENA_NEW(arena, double, n),
        .by_row = ARENA_ZEROED(arena, double, plan->given.B.rows),
        .share_work = ARENA_ZEROED(arena, double, share_work *parallel_lanes(task)),
    };
    struct conic_kkt *self = ARENA_COPY(arena, struct conic_kkt, &created, 1);
    TRY(arena_status(arena));
    TRY(create_inner(self));
    const double solve_share =
        (double)(n * n) / ((double)(n * n) + 2.0 * (double)matrix_stored(&plan->given.B) + 1);
    *kkt = (struct kkt){&ops, self, (int)n, (int)m + plan->given.B.rows,
                        .solves_per_factor = self->inner.solves_per_factor * solve_share};
    return ERR_NONE;
}
