#include "core/qp/model.h"

#include "core/base/simd.h"
#include "core/kkt/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/select.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"
#include "core/qp/outline.h"
#include "core/qp/sizes.h"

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
    for (int r = 0; r < data->B.rows; r++)
        instance->offset[r] =
            data->c[r] - (any ? row_dot(matrix_row(&data->B, r), instance->fixed_x) : 0);
}

static enum error_code extract_blocks(const struct qp_data *data, struct arena *arena,
                                      struct qp_model *model)
{
    int *rows = ARENA_NEW(arena, int, data->B.rows);
    TRY(arena_status(arena));
    for (int r = 0; r < data->B.rows; r++)
        rows[r] = r;
    model->shape = data->shape;
    return matrix_select((struct selection){&data->B, NULL, data->B.rows, model->kept.n, rows,
                                            model->kept.variables},
                         arena, &model->B);
}

static enum error_code extract_and_balance(const struct qp_data *data, struct arena *arena,
                                           struct qp_model *model)
{
    const struct remainder kept = model->kept;
    TRY(matrix_select(
        (struct selection){&data->G, &data->A, kept.m, kept.n, kept.rows, kept.variables}, arena,
        &model->C));
    TRY(matrix_select(
        (struct selection){&data->P, NULL, kept.n, kept.n, kept.variables, kept.variables}, arena,
        &model->P));
    if (data->block_count)
        TRY(extract_blocks(data, arena, model));
    TRY(qp_outline_rows(data, &model->C, &model->B, arena, &model->outline));
    return qp_balance(&model->P, &model->outline, arena, &model->balance);
}

static void stretch_to(const double *x, const struct part_size *sizes, double *factors,
                       struct qp_model *model)
{
    const struct balance *balance = &model->balance;
    for (int k = 0; k < balance->n; k++) {
        const double unit = balance->scales[k] * sizes[balance->part[k]].x;
        factors[k] = larger(fabs(x[model->kept.variables[k]]) / unit, 1);
    }
    qp_stretch(&model->outline, factors, &model->balance);
}

static enum error_code resize_like(const double *x, const struct qp_model *model,
                                   struct arena *arena, struct part_size *sizes)
{
    const struct balance *balance = &model->balance;
    struct part_size *reached = ARENA_ZEROED(arena, struct part_size, balance->parts);
    double *kept = ARENA_NEW(arena, double, balance->n);
    TRY(arena_status(arena));
    for (int k = 0; k < balance->n; k++)
        kept[k] = x[model->kept.variables[k]];
    for (int k = 0; k < balance->n; k++) {
        struct part_size *own = &reached[balance->part[k]];
        const double pull = row_dot(matrix_row(&model->P, k), kept);
        own->x = larger(fabs(kept[k]) / balance->scales[k], own->x);
        own->gradient = larger(fabs(pull) * balance->scales[k], own->gradient);
    }
    for (int part = 0; part < balance->parts; part++)
        if (reached[part].x > 0)
            sizes[part] = (struct part_size){
                nearest_power_of_two(reached[part].x),
                nearest_power_of_two(larger(reached[part].gradient, sizes[part].gradient))};
    return ERR_NONE;
}

/* Dense rows are cheaper to eliminate the other way round while they are few. */
static bool suits_dense(const struct qp_model *model)
{
    const int n = model->kept.n, m = model->kept.m;
    return !model->P.start || n + m <= ALWAYS_DENSE || (!model->C.start && 2 * m >= n);
}

/* The loop's semidefinite blocks have their entries off the diagonal times sqrt(2). */
static enum error_code analyse_with_blocks(const struct qp_data *data, const struct task *task,
                                           struct qp_model *model)
{
    const double *scales = model->balance.scales;
    double *row_scales = ARENA_NEW(task->arena, double, data->B.rows);
    TRY(arena_status(task->arena));
    qp_spread_blocks(data, scales + model->kept.n + model->kept.m, M_SQRT2, row_scales);
    TRY(matrix_scale(&model->B, model->B.values == data->B.values, row_scales, scales,
                     task->arena));
    return kkt_conic_analyse(&(struct conic_matrices){model->P, model->C, model->B, data->shape},
                             task, &model->conic);
}

/* The weights make the gradient near one where x is near one. */
static enum error_code scale_and_analyse(const struct qp_data *data, const struct part_size *sizes,
                                         bool units_only, const struct task *task,
                                         struct qp_model *model)
{
    const struct balance *balance = &model->balance;
    double *weighted = ARENA_NEW(task->arena, double, balance->n);
    model->weights = ARENA_NEW(task->arena, double, balance->parts);
    TRY(arena_status(task->arena));
    for (int part = 0; part < balance->parts; part++)
        model->weights[part] = sizes[part].x / sizes[part].gradient;
    if (units_only)
        return ERR_NONE;
    for (int j = 0; j < balance->n; j++)
        weighted[j] = model->weights[balance->part[j]] * balance->scales[j];
    TRY(matrix_scale(&model->P, model->P.values == data->P.values, weighted, balance->scales,
                     task->arena));
    TRY(matrix_scale(&model->C, model->C.values == data->G.values, balance->scales + balance->n,
                     balance->scales, task->arena));
    if (data->block_count)
        return analyse_with_blocks(data, task, model);
    return suits_dense(model) ? ERR_NONE
                              : kkt_sparse_analyse(&model->P, &model->C, task, &model->sparse);
}

static bool fits(const struct qp_model *model, const struct remainder *kept)
{
    return model && (model->conic || !model->B.rows) && model->kept.n == kept->n &&
           model->kept.m == kept->m &&
           memcmp(model->kept.variables, kept->variables, kept->n * sizeof(int)) == 0 &&
           memcmp(model->kept.rows, kept->rows, kept->m * sizeof(int)) == 0;
}

static void scale_vectors(const struct part_size *sizes, struct qp_instance *instance)
{
    const struct balance *balance = &instance->model->balance;
    const double *weights = instance->model->weights;
    for (int a = 0; a < balance->n + balance->m; a++) {
        const double scale = balance->scales[a], size = sizes[balance->part[a]].x;
        const double weight = weights[balance->part[a]];
        const double shrink = a < balance->n ? 1 / (scale * size) : scale / size;
        instance->lower[a] *= shrink;
        instance->upper[a] *= shrink;
        instance->units[a] = a < balance->n ? scale * size : scale * size / weight;
        if (a < balance->n)
            instance->q[a] *= weight * scale * scale * shrink;
    }
    for (int part = 0; part < balance->parts; part++)
        instance->objective_unit =
            larger(sizes[part].x * sizes[part].x / weights[part], instance->objective_unit);
}

/* A block without variables has no scale but its own. */
static enum error_code scale_offset(const struct qp_data *data, const struct part_size *sizes,
                                    struct arena *arena, struct qp_instance *instance)
{
    const struct balance *balance = &instance->model->balance;
    double *by_block = ARENA_NEW(arena, double, data->block_count);
    double *by_row = ARENA_NEW(arena, double, data->B.rows);
    TRY(arena_status(arena));
    for (int b = 0, a = balance->n + instance->model->kept.m; b < data->block_count; b++, a++) {
        const struct qp_block block = data->blocks[b];
        const double balanced = balance->scales[a] / sizes[balance->part[a]].x;
        const double own = vector_largest(block.size, instance->offset + block.first);
        const bool constant = row_is_zero(matrix_row(&instance->model->outline, a - balance->n));
        by_block[b] = constant && own > 0 ? 1 / nearest_power_of_two(own) : balanced;
        instance->units[a] *= by_block[b] / balanced;
    }
    qp_spread_blocks(data, by_block, M_SQRT2, by_row);
    for (int r = 0; r < data->B.rows; r++)
        instance->offset[r] *= by_row[r];
    instance->slack_scales = by_row;
    return ERR_NONE;
}

enum error_code qp_instance_create(const struct qp_data *data, const struct presolve *presolve,
                                   struct qp_hints hints, const struct task *task,
                                   struct qp_instance *instance)
{
    struct arena *arena = task->arena;
    const struct remainder *kept = &presolve->kept;
    const size_t activities = (size_t)kept->n + kept->m + data->block_count;
    struct qp_model *own = fits(hints.model, kept) ? NULL : ARENA_ZEROED(arena, struct qp_model, 1);
    double *work = ARENA_NEW(arena, double, data->n);
    *instance = (struct qp_instance){.model = own ? own : hints.model,
                                     .q = ARENA_NEW(arena, double, kept->n),
                                     .lower = ARENA_NEW(arena, double, activities),
                                     .upper = ARENA_NEW(arena, double, activities),
                                     .offset = ARENA_NEW(arena, double, data->B.rows),
                                     .units = ARENA_NEW(arena, double, activities),
                                     .fixed_x = ARENA_NEW(arena, double, data->n)};
    TRY(arena_status(arena));
    substitute_fixed(data, presolve, work, instance);
    if (own) {
        own->kept = *kept;
        TRY(extract_and_balance(data, arena, own));
    }
    qp_outline_limits(data, &instance->model->outline, instance->offset, instance->lower + kept->n,
                      instance->upper + kept->n);
    struct part_size *sizes = NULL;
    const struct qp_limits limits = {instance->q, instance->lower, instance->upper,
                                     data->block_count > 0};
    TRY(qp_find_sizes(&instance->model->balance, limits, arena, &sizes));
    if (own && hints.x) {
        stretch_to(hints.x, sizes, work, own);
        TRY(qp_find_sizes(&own->balance, limits, arena, &sizes));
    }
    if (own && hints.like)
        TRY(resize_like(hints.like, own, arena, sizes));
    for (int part = 0; hints.small_multipliers && part < instance->model->balance.parts; part++)
        sizes[part].gradient /= 256;
    if (own)
        TRY(scale_and_analyse(data, sizes, hints.units_only, task, own));
    scale_vectors(sizes, instance);
    return scale_offset(data, sizes, arena, instance);
}

enum error_code qp_instance_pose(const struct qp_instance *instance, const struct task *task,
                                 struct ipm_problem *problem)
{
    const struct qp_model *model = instance->model;
    *problem = (struct ipm_problem){.q = instance->q,
                                    .lower = instance->lower,
                                    .upper = instance->upper,
                                    .blocks = model->shape,
                                    .offset = instance->offset};
    if (model->conic)
        return kkt_conic_create(model->conic, task, &problem->kkt);
    return model->sparse ? kkt_sparse_create(model->sparse, task, &problem->kkt)
                         : kkt_dense_create(&model->P, &model->C, task, &problem->kkt);
}
