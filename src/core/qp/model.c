#include "core/qp/model.h"

#include "core/base/simd.h"
#include "core/kkt/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/select.h"
#include "core/linalg/vector.h"
#include "core/qp/balance.h"

#include <stdint.h>
#include <string.h>

/* Up to this order, the dense back end is quicker than analysing a pattern. */
enum { ALWAYS_DENSE = 12 };

/* Moves the fixed variables into the cost, the limits and the constant. */
static void substitute_fixed(const struct qp_data *data, const struct presolve *presolve,
                             double *Px, struct qp_instance *instance)
{
    const struct remainder kept = presolve->kept;
    const bool any = kept.n < data->n;
    for (int j = 0; j < data->n; j++)
        instance->fixed_x[j] = presolve->lower[j] == presolve->upper[j] ? presolve->lower[j] : 0;
    if (any) {
        matrix_multiply_symmetric(&data->P, instance->fixed_x, Px);
        instance->constant = vector_dot(data->n, Px, instance->fixed_x) / 2 +
                             vector_dot(data->n, data->q, instance->fixed_x);
    }
    for (int k = 0; k < kept.n; k++) {
        const int j = kept.variables[k];
        instance->q[k] = data->q[j] + (any ? Px[j] : 0);
        instance->lower[k] = presolve->lower[j];
        instance->upper[k] = presolve->upper[j];
    }
    for (int i = 0; i < kept.m; i++) {
        const int r = kept.rows[i];
        const double fixed = any ? row_dot(qp_row(data, r), instance->fixed_x) : 0;
        instance->lower[kept.n + i] = presolve->lower[data->n + r] - fixed;
        instance->upper[kept.n + i] = presolve->upper[data->n + r] - fixed;
    }
}

/* The geometric mean of magnitudes, to within a factor of two. */
struct typical {
    double exponents, count;
};

static void include(struct typical *typical, double value, double ceiling)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const bool counts = value != 0 && fabs(value) < ceiling;
    typical->exponents += counts ? (double)((bits >> 52) & 0x7ff) - 1022.5 : 0;
    typical->count += counts;
}

static double typical_value(struct typical typical, double otherwise)
{
    return typical.count > 0 ? exp2(typical.exponents / typical.count) : otherwise;
}

static double typical_limit(const struct qp_instance *instance, int count, double ceiling)
{
    struct typical limit = {0};
    for (int a = 0; a < count; a++) {
        include(&limit, instance->lower[a], ceiling);
        include(&limit, instance->upper[a], ceiling);
    }
    return typical_value(limit, INFINITY);
}

/* The likely size of x in balanced units: what the limits demand, or else what the objective asks
 * for as far as the nearer limits allow. Limits far beyond the others stand for "none". */
static double likely_size(const struct qp_instance *instance, const struct remainder *kept,
                          double asked)
{
    const int count = kept->n + kept->m;
    struct typical demand = {0};
    double demand_total = 0;
    for (int a = 0; a < count; a++) {
        const double nearest = clamp(0, instance->lower[a], instance->upper[a]);
        include(&demand, nearest, INFINITY);
        demand_total += fabs(nearest);
    }
    if (demand.count > 0 && 1 == 1)
        return demand_total / demand.count;
    const double allowed =
        typical_limit(instance, count, 30 * typical_limit(instance, count, INFINITY));
    const double size = smaller(allowed, asked);
    if (demand.count > 0)
        return larger(demand_total / demand.count, size < INFINITY ? size : 0);
    return size < INFINITY ? size : 1;
}

static double mean_nonzero(int count, const double *values)
{
    int nonzeros = 0;
    for (int k = 0; k < count; k++)
        nonzeros += values[k] != 0;
    return vector_total(count, values) / larger(nonzeros, 1);
}

static void apply_balance(const struct qp_model *model, struct qp_instance *instance)
{
    const int n = model->kept.n;
    for (int a = 0; a < n + model->kept.m; a++) {
        const double factor = a < n ? 1 / model->scales[a] : model->scales[a];
        instance->lower[a] *= factor;
        instance->upper[a] *= factor;
    }
    for (int j = 0; j < n; j++)
        instance->q[j] *= model->scales[j];
}

static enum error_code balance_rows(const struct qp_data *data, const struct qp_instance *instance,
                                    struct arena *arena, struct qp_model *model)
{
    const struct remainder kept = model->kept;
    double *roots = ARENA_NEW(arena, double, kept.n), *demand = ARENA_NEW(arena, double, kept.m);
    model->scales = ARENA_NEW(arena, double, (size_t)kept.n + kept.m);
    TRY(matrix_select((struct selection){&data->G, &data->A, kept.m, kept.n, kept.rows,
                                         .columns = kept.variables},
                      arena, &model->C));
    for (int k = 0; k < kept.n; k++)
        roots[k] = sqrt(matrix_at(&data->P, kept.variables[k], kept.variables[k]));
    for (int i = 0; i < kept.m; i++)
        demand[i] = fabs(clamp(0, instance->lower[kept.n + i], instance->upper[kept.n + i]));
    TRY(qp_balance(&model->C, (struct anchors){roots, instance->q, demand}, arena, model->scales));
    matrix_scale(&model->C, model->scales + kept.n, model->scales);
    for (int k = 0; k < kept.n; k++)
        roots[k] *= roots[k] * model->scales[k] * model->scales[k];
    model->curvature = mean_nonzero(kept.n, roots);
    return ERR_NONE;
}

/* Dense rows are cheaper to eliminate the other way round while they are few. */
static bool suits_dense(const struct qp_model *model)
{
    const int n = model->kept.n, m = model->kept.m;
    return !model->P.start || n + m <= ALWAYS_DENSE || (!model->C.start && 2 * m >= n);
}

/* The weight makes the gradient near one where x has its likely size. */
static enum error_code weigh_and_analyse(const struct qp_data *data, double gradient_per_size,
                                         const struct task *task, struct qp_model *model)
{
    const struct remainder kept = model->kept;
    double *weighted = ARENA_NEW(task->arena, double, kept.n);
    TRY(arena_status(task->arena));
    model->weight = gradient_per_size > 0 ? nearest_power_of_two(1 / gradient_per_size) : 1;
    for (int k = 0; k < kept.n; k++)
        weighted[k] = model->weight * model->scales[k];
    TRY(matrix_select((struct selection){&data->P, NULL, kept.n, kept.n, kept.variables,
                                         kept.variables, weighted, model->scales},
                      task->arena, &model->P));
    return suits_dense(model) ? ERR_NONE
                              : kkt_sparse_analyse(&model->P, &model->C, task, &model->sparse);
}

static bool fits(const struct qp_model *model, const struct remainder *kept)
{
    return model && model->kept.n == kept->n && model->kept.m == kept->m &&
           memcmp(model->kept.variables, kept->variables, kept->n * sizeof(int)) == 0 &&
           memcmp(model->kept.rows, kept->rows, kept->m * sizeof(int)) == 0;
}

static void apply_size(struct qp_instance *instance)
{
    const struct qp_model *model = instance->model;
    const double shrink = 1 / instance->size;
    for (int a = 0; a < model->kept.n + model->kept.m; a++) {
        instance->lower[a] *= shrink;
        instance->upper[a] *= shrink;
    }
    for (int j = 0; j < model->kept.n; j++)
        instance->q[j] *= model->weight * shrink;
}

enum error_code qp_instance_create(const struct qp_data *data, const struct presolve *presolve,
                                   const struct qp_model *reusable, const struct task *task,
                                   struct qp_instance *instance)
{
    struct arena *arena = task->arena;
    const struct remainder *kept = &presolve->kept;
    const size_t activities = (size_t)kept->n + kept->m;
    struct qp_model *own = fits(reusable, kept) ? NULL : ARENA_ZEROED(arena, struct qp_model, 1);
    double *work = ARENA_NEW(arena, double, data->n);
    *instance = (struct qp_instance){.model = own ? own : reusable,
                                     .fixed_x = ARENA_NEW(arena, double, data->n),
                                     .q = ARENA_NEW(arena, double, kept->n),
                                     .lower = ARENA_NEW(arena, double, activities),
                                     .upper = ARENA_NEW(arena, double, activities)};
    TRY(arena_status(arena));
    substitute_fixed(data, presolve, work, instance);
    if (own) {
        own->kept = *kept;
        TRY(balance_rows(data, instance, arena, own));
    }
    apply_balance(instance->model, instance);
    const double cost = mean_nonzero(kept->n, instance->q), curvature = instance->model->curvature;
    const double asked = cost > 0 && curvature > 0 ? cost / curvature : INFINITY;
    instance->size = nearest_power_of_two(1 * likely_size(instance, kept, asked));
    if (own)
        TRY(weigh_and_analyse(data, cost / instance->size + curvature, task, own));
    apply_size(instance);
    return ERR_NONE;
}

enum error_code qp_instance_pose(const struct qp_instance *instance, const struct task *task,
                                 struct ipm_problem *problem)
{
    const struct qp_model *model = instance->model;
    *problem =
        (struct ipm_problem){.q = instance->q, .lower = instance->lower, .upper = instance->upper};
    return model->sparse ? kkt_sparse_create(model->sparse, task, &problem->kkt)
                         : kkt_dense_create(&model->P, &model->C, task, &problem->kkt);
}
