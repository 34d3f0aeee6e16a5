#include "core/qp/prepared.h"

#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/qp/blocks.h"
#include "core/qp/units.h"

/* Up to so many variables, a second search may afford the form that the first one avoided. */
enum { AFFORDABLE = 1500 };

static enum error_code prepare_as_is(const struct qp_data *data, struct qp_hints hints,
                                     const struct task *task, struct qp_prepared *prepared)
{
    *prepared = (struct qp_prepared){.data = *data, .frame = hints.frame};
    if (hints.twins)
        prepared->twins = *hints.twins;
    else
        TRY(qp_find_twins(data, task->arena, &prepared->twins));
    TRY(qp_presolve(data, prepared->twins, task->arena, &prepared->presolve));
    return qp_instance_create(data, &prepared->presolve, hints, task, &prepared->instance);
}

enum error_code qp_prepared_create(const struct qp_data *data, struct qp_hints hints,
                                   const struct task *task, struct qp_prepared *prepared)
{
    int *pivot_row = NULL;
    struct qp_data framed = *data;
    if (hints.frame)
        TRY(qp_enter_frame(hints.frame, task->arena, &framed));
    data = &framed;
    if (!(hints.x && data->n <= AFFORDABLE))
        TRY(qp_find_pivots(data, task->arena, &pivot_row));
    hints.units_only = pivot_row != NULL;
    TRY(prepare_as_is(data, hints, task, prepared));
    if (!pivot_row)
        return ERR_NONE;
    struct qp_dual *dual = ARENA_NEW(task->arena, struct qp_dual, 1);
    struct qp_prepared *prepared_dual = ARENA_NEW(task->arena, struct qp_prepared, 1);
    TRY(arena_status(task->arena));
    TRY(qp_dualise(data, pivot_row, task->arena, dual));
    TRY(prepare_as_is(&dual->data, (struct qp_hints){.small_multipliers = hints.small_multipliers},
                      task, prepared_dual));
    prepared_dual->instance.constant += dual->constant;
    prepared->dual = dual;
    prepared->prepared_dual = prepared_dual;
    return ERR_NONE;
}

/* A clash in presolve may be a speck of rounding, such as x <= -1e-17 beside x >= 0. To tell, the
 * variables that presolve fixed need units too. */
static enum error_code set_units(struct qp_recovery *recovery, const struct qp_options *options,
                                 struct arena *arena)
{
    const struct qp_prepared *prepared = recovery->prepared;
    const struct remainder kept = prepared->presolve.kept;
    double *x_units = ARENA_ZEROED(arena, double, prepared->data.n), *whole = NULL;
    double *y_units = ARENA_ZEROED(arena, double, prepared->data.rows);
    TRY(arena_status(arena));
    recovery->units = (struct qp_units){x_units, y_units};
    if (prepared->presolve.clashed && !(options->absolute_tolerance > 0)) {
        TRY(qp_find_units(&prepared->data, arena, &whole));
        vector_copy(prepared->data.n, whole, x_units);
    }
    for (int k = 0; k < kept.n; k++) {
        const int j = kept.variables[k];
        x_units[j] = smaller(prepared->instance.units[k], whole ? whole[j] : INFINITY);
    }
    for (int i = 0; i < kept.m; i++)
        y_units[kept.rows[i]] = prepared->instance.units[kept.n + i];
    const int linear = qp_linear_rows(&prepared->data);
    for (int r = 0; r < linear; r++)
        y_units[r] = y_units[prepared->twins.leader[r]] / fabs(prepared->twins.factor[r]);
    qp_spread_blocks(&prepared->data, prepared->instance.units + kept.n + kept.m, M_SQRT2,
                     y_units + linear);
    recovery->y_units = y_units;
    return ERR_NONE;
}

/* Px + q + C'y over the rows that were kept. */
static void find_gradient(const struct qp_recovery *recovery, const double *x)
{
    const struct qp_data *data = &recovery->prepared->data;
    const double *y = recovery->y + data->n;
    matrix_multiply_symmetric(&data->P, x, recovery->gradient);
    vector_add(data->n, 1, data->q, recovery->gradient);
    for (int r = 0; r < qp_linear_rows(data); r++)
        if (y[r] != 0)
            row_add(qp_row(data, r), y[r], recovery->gradient);
    if (data->block_count)
        matrix_add_transposed(&data->B, y + qp_linear_rows(data), recovery->gradient);
}

/* Postsolve hands a variable's dual residual to the bound that its multiplier belongs to. From far
 * off, that would swamp the gap, and blocks have no finish to set the multiplier to zero. */
static bool is_far_off(const struct qp_instance *instance, struct ipm_point point, int k)
{
    const double bound = point.y[k] > 0 ? instance->upper[k] : instance->lower[k];
    return fabs(bound) > 10 * (fabs(point.x[k]) + 1);
}

static void recover_directly(const struct qp_recovery *recovery, struct ipm_point point,
                             struct qp_answer *answer)
{
    const struct qp_prepared *prepared = recovery->prepared;
    const struct qp_instance *instance = &prepared->instance;
    const struct presolve *presolve = &prepared->presolve;
    const struct remainder kept = presolve->kept;
    const int n = prepared->data.n;
    vector_copy(n, instance->fixed_x, answer->x);
    vector_fill(n + prepared->data.rows, 0, recovery->y);
    for (int k = 0; k < kept.n; k++) {
        const int j = kept.variables[k];
        answer->x[j] =
            clamp(point.x[k] * instance->units[k], presolve->lower[j], presolve->upper[j]);
        recovery->y[j] =
            prepared->data.block_count && is_far_off(instance, point, k) ? 0 : point.y[k];
    }
    for (int i = 0; i < kept.m; i++)
        recovery->y[n + kept.rows[i]] = point.y[kept.n + i] * recovery->y_units[kept.rows[i]];
    for (int r = qp_linear_rows(&prepared->data), a = kept.n + kept.m; r < prepared->data.rows; r++)
        recovery->y[n + r] = point.y[a++] * recovery->y_units[r];
    if (prepared->frame)
        qp_round_for_leaving(&prepared->data, prepared->frame,
                             recovery->y + n + qp_linear_rows(&prepared->data));
    find_gradient(recovery, answer->x);
    qp_postsolve(&prepared->data, prepared->twins, presolve, recovery->y, recovery->gradient,
                 answer->multipliers);
}

enum error_code qp_recovery_create(const struct qp_prepared *prepared,
                                   const struct qp_options *options, struct arena *arena,
                                   struct qp_recovery *recovery)
{
    const struct qp_data *data = &prepared->data;
    *recovery = (struct qp_recovery){
        .prepared = prepared,
        .y = ARENA_NEW(arena, double, (size_t)data->n + data->rows),
        .gradient = ARENA_NEW(arena, double, data->n),
    };
    TRY(set_units(recovery, options, arena));
    if (!prepared->dual)
        return ERR_NONE;
    recovery->of_dual = ARENA_NEW(arena, struct qp_recovery, 1);
    recovery->dual_slack = ARENA_NEW(arena, double, data->B.rows);
    TRY(qp_answer_create(&prepared->dual->data, arena, &recovery->dual_answer));
    return qp_recovery_create(prepared->prepared_dual, options, arena, recovery->of_dual);
}

static void recover_from_dual(struct qp_recovery *recovery, struct ipm_point point,
                              struct qp_answer *answer)
{
    const struct qp_prepared *prepared = recovery->prepared;
    const struct qp_data *dual = &prepared->dual->data;
    const double *scales = prepared->prepared_dual->instance.slack_scales;
    recover_directly(recovery->of_dual, point, &recovery->dual_answer);
    for (int r = 0; r < dual->B.rows; r++)
        recovery->dual_slack[r] =
            point.s ? point.s[r] / scales[r]
                    : dual->c[r] - row_dot(matrix_row(&dual->B, r), recovery->dual_answer.x);
    qp_undualise(&prepared->data, prepared->dual, &recovery->dual_answer, recovery->dual_slack,
                 answer);
    for (int j = 0; j < prepared->data.n; j++)
        answer->x[j] =
            clamp(answer->x[j], prepared->presolve.lower[j], prepared->presolve.upper[j]);
}

void qp_recover(struct qp_recovery *recovery, struct ipm_point point, struct qp_answer *answer)
{
    const struct qp_prepared *prepared = recovery->prepared;
    if (prepared->dual)
        recover_from_dual(recovery, point, answer);
    else
        recover_directly(recovery, point, answer);
    if (prepared->frame)
        qp_leave_frame(&prepared->data, prepared->frame,
                       answer->multipliers.z + qp_linear_rows(&prepared->data));
}
