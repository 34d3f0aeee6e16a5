#include "core/cone/cone.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>

int cone_shape_size(struct cone_shape shape)
{
    int size = 0;
    for (int b = 0; b < shape.second_order_count; b++)
        size += shape.sizes[b];
    for (int b = 0; b < shape.semidefinite_count; b++)
        size += semidefinite_size(shape.orders[b]);
    return size;
}

enum error_code cone_create(int orthant, struct cone_shape shape, const struct task *task,
                            struct cone *cone)
{
    struct arena *arena = task->arena;
    *cone = (struct cone){
        .orthant = orthant,
        .degree = orthant + shape.second_order_count,
        .weight = ARENA_NEW(arena, double, orthant),
        .inverse_s = ARENA_NEW(arena, double, orthant),
        .inverse_z = ARENA_NEW(arena, double, orthant),
        .semidefinite_count = shape.semidefinite_count,
        .semidefinite = ARENA_NEW(arena, struct semidefinite_block, shape.semidefinite_count),
    };
    TRY(second_order_create(shape.second_order_count, shape.sizes, arena, &cone->second_order));
    cone->size = orthant + cone->second_order.size;
    for (int b = 0; b < shape.semidefinite_count; b++) {
        const int order = shape.orders[b];
        cone->semidefinite[b] = (struct semidefinite_block){
            order, cone->size, shape.explicit_H ? nt_create(order, arena) : NULL,
            shape.explicit_H ? NULL : hkm_create(order, task)};
        TRY(arena_status(arena));
        cone->size += semidefinite_size(order);
        cone->weighed += shape.explicit_H ? 0 : semidefinite_size(order);
        cone->degree += order;
    }
    return ERR_NONE;
}

void cone_set_identity(const struct cone *cone, double *v)
{
    vector_fill(cone->orthant, 1, v);
    vector_fill(cone->size - cone->orthant, 0, v + cone->orthant);
    second_order_add_identity(&cone->second_order, 1, v + cone->orthant);
    for (int b = 0; b < cone->semidefinite_count; b++)
        semidefinite_add_identity(cone->semidefinite[b].order, 1, v + cone->semidefinite[b].offset);
}

void cone_enter_blocks(const struct cone *cone, double margin, double *v)
{
    second_order_enter(&cone->second_order, margin, v + cone->orthant);
    for (int b = 0; b < cone->semidefinite_count; b++) {
        const struct semidefinite_block block = cone->semidefinite[b];
        double *own = v + block.offset;
        double least = block.nt ? nt_margin(block.nt, own) : hkm_margin(block.hkm, own);
        if (block.hkm)
            least -= fabs(least) / 2; /* it is only an estimate */
        if (least < margin)
            semidefinite_add_identity(block.order, margin - least, own);
    }
}

bool cone_admit(struct cone *cone, struct cone_pair at)
{
    for (int b = 0; b < cone->semidefinite_count && cone->weighed; b++)
        if (!hkm_scale(cone->semidefinite[b].hkm, pair_from(at, cone->semidefinite[b].offset)))
            return false;
    return second_order_scale(&cone->second_order, pair_from(at, cone->orthant));
}

VECTORISED bool cone_scale(struct cone *cone, struct cone_pair at)
{
    const int orthant = cone->orthant;
    double *inverse_s = cone->inverse_s, *inverse_z = cone->inverse_z, *weight = cone->weight;
#pragma omp simd
    for (int k = 0; k < orthant; k++) {
        const double inverse_product = 1 / (at.s[k] * at.z[k]);
        inverse_s[k] = at.z[k] * inverse_product;
        inverse_z[k] = at.s[k] * inverse_product;
        weight[k] = at.z[k] * inverse_s[k];
    }
    for (int b = 0; b < cone->semidefinite_count && !cone->weighed; b++) {
        const struct cone_pair own = pair_from(at, cone->semidefinite[b].offset);
        if (!nt_scale(cone->semidefinite[b].nt, own.s, own.z))
            return false;
    }
    return true;
}

static void aim_blocks(const struct cone *cone, struct cone_pair at,
                       const struct cone_pair *predictor, double target, double *shift)
{
    struct cone_pair own = predictor ? pair_from(*predictor, cone->orthant) : (struct cone_pair){0};
    second_order_aim(&cone->second_order, pair_from(at, cone->orthant), predictor ? &own : NULL,
                     target, shift + cone->orthant);
    for (int b = 0; b < cone->semidefinite_count; b++) {
        const struct semidefinite_block block = cone->semidefinite[b];
        if (predictor)
            own = pair_from(*predictor, block.offset);
        if (block.nt)
            nt_aim(block.nt, own.s, own.z, target, shift + block.offset);
        else
            hkm_aim(block.hkm, pair_from(at, block.offset), predictor ? &own : NULL, target,
                    shift + block.offset);
    }
}

VECTORISED void cone_aim(const struct cone *cone, struct cone_pair at,
                         const struct cone_pair *predictor, double target, double *shift)
{
    const int orthant = cone->orthant;
    const double *inverse_z = cone->inverse_z;
    if (predictor) {
        const struct cone_pair step = *predictor;
#pragma omp simd
        for (int k = 0; k < orthant; k++)
            shift[k] = at.s[k] + (step.s[k] * step.z[k] - target) * inverse_z[k];
    } else {
        vector_copy(orthant, at.s, shift);
    }
    if (cone->size > orthant)
        aim_blocks(cone, at, predictor, target, shift);
}

VECTORISED void cone_recentre(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                              struct step_lengths trial, double target, double *shift)
{
    const double *inverse_z = cone->inverse_z;
    const int orthant = cone->orthant;
#pragma omp simd
    for (int k = 0; k < orthant; k++) {
        const double product =
            (at.s[k] + trial.primal * step.s[k]) * (at.z[k] + trial.dual * step.z[k]);
        shift[k] -= centring_move(product, target) * inverse_z[k];
    }
    second_order_recentre(&cone->second_order, pair_from(step, orthant), trial, target,
                          shift + orthant);
}

VECTORISED struct step_lengths cone_step_limits(const struct cone *cone, struct cone_pair at,
                                                struct cone_pair step)
{
    const double *inverse_s = cone->inverse_s, *inverse_z = cone->inverse_z;
    const int orthant = cone->orthant;
    double primal_rate = 0, dual_rate = 0;
#pragma omp simd reduction(max : primal_rate, dual_rate)
    for (int k = 0; k < orthant; k++) {
        primal_rate = larger(-step.s[k] * inverse_s[k], primal_rate);
        dual_rate = larger(-step.z[k] * inverse_z[k], dual_rate);
    }
    struct step_lengths limits = {1 / fabs(primal_rate), 1 / fabs(dual_rate)};
    second_order_limit_steps(&cone->second_order, pair_from(at, orthant), pair_from(step, orthant),
                             &limits);
    for (int b = 0; b < cone->semidefinite_count; b++) {
        const struct semidefinite_block block = cone->semidefinite[b];
        const struct cone_pair own = pair_from(step, block.offset);
        if (block.hkm) {
            hkm_limit_steps(block.hkm, pair_from(at, block.offset), own, &limits);
        } else {
            limits.primal = smaller(limits.primal, nt_primal_limit(block.nt, own.s));
            limits.dual = smaller(limits.dual, nt_dual_limit(block.nt, own.z));
        }
    }
    return limits;
}

VECTORISED double cone_gap_after(const struct cone *cone, struct cone_pair at,
                                 struct cone_pair step, struct step_lengths lengths)
{
    const int size = cone->size;
    double gap = 0;
#pragma omp simd reduction(+ : gap)
    for (int k = 0; k < size; k++)
        gap += (at.s[k] + lengths.primal * step.s[k]) * (at.z[k] + lengths.dual * step.z[k]);
    return gap;
}

void cone_mul_H(const struct cone *cone, const double *v, double *out)
{
    second_order_mul_H(&cone->second_order, v, out);
    for (int b = 0; b < cone->semidefinite_count && !cone->weighed; b++) {
        const int offset = cone->semidefinite[b].offset - cone->orthant;
        nt_mul_H(cone->semidefinite[b].nt, v + offset, out + offset);
    }
}

void cone_weigh(const struct cone *cone, double *v)
{
    for (int b = 0; b < cone->semidefinite_count && cone->weighed; b++) {
        hkm_weigh(cone->semidefinite[b].hkm, v, v);
        v += semidefinite_size(cone->semidefinite[b].order);
    }
}
