#include "core/cone/cone.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>

enum error_code cone_create(int orthant, struct cone_shape shape, struct arena *arena,
                            struct cone *cone)
{
    *cone = (struct cone){
        .orthant = orthant,
        .size = orthant,
        .degree = orthant,
        .weight = ARENA_NEW(arena, double, orthant),
        .inverse_s = ARENA_NEW(arena, double, orthant),
        .inverse_z = ARENA_NEW(arena, double, orthant),
        .block_count = shape.count,
        .blocks = ARENA_NEW(arena, struct cone_block, shape.count),
    };
    TRY(arena_status(arena));
    for (int b = 0; b < shape.count; b++) {
        cone->blocks[b] =
            (struct cone_block){cone->size - orthant, semidefinite_create(shape.orders[b], arena)};
        cone->size += semidefinite_size(shape.orders[b]);
        cone->degree += shape.orders[b];
    }
    return arena_status(arena);
}

void cone_set_blocks(const struct cone *cone, double amount, double *v)
{
    vector_fill(cone->size - cone->orthant, 0, v);
    for (int b = 0; b < cone->block_count; b++)
        semidefinite_add_identity(cone->blocks[b].semidefinite, amount, v + cone->blocks[b].offset);
}

void cone_enter_blocks(const struct cone *cone, double margin, double *v)
{
    for (int b = 0; b < cone->block_count; b++) {
        const struct cone_block block = cone->blocks[b];
        const double least = semidefinite_margin(block.semidefinite, v + block.offset);
        if (least < margin)
            semidefinite_add_identity(block.semidefinite, margin - least, v + block.offset);
    }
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
    for (int b = 0; b < cone->block_count; b++) {
        const int offset = orthant + cone->blocks[b].offset;
        if (!semidefinite_scale(cone->blocks[b].semidefinite, at.s + offset, at.z + offset))
            return false;
    }
    return true;
}

VECTORISED void cone_aim(const struct cone *cone, struct cone_pair at,
                         const struct cone_pair *predictor, double target, double *shift)
{
    const int orthant = cone->orthant;
    const double *inverse_z = cone->inverse_z;
    const struct cone_pair step = predictor ? *predictor : (struct cone_pair){0};
    if (predictor) {
#pragma omp simd
        for (int k = 0; k < orthant; k++)
            shift[k] = at.s[k] + (step.s[k] * step.z[k] - target) * inverse_z[k];
    } else {
#pragma omp simd
        for (int k = 0; k < orthant; k++)
            shift[k] = at.s[k] - target * inverse_z[k];
    }
    for (int b = 0; b < cone->block_count; b++) {
        const int offset = orthant + cone->blocks[b].offset;
        semidefinite_aim(cone->blocks[b].semidefinite, predictor ? step.s + offset : NULL,
                         predictor ? step.z + offset : NULL, target, shift + offset);
    }
}

VECTORISED void cone_recentre(const struct cone *cone, struct cone_pair at, struct cone_pair step,
                              struct step_lengths trial, double target, double *shift)
{
    const double low = 0.1 * target, high = 10 * target, *inverse_z = cone->inverse_z;
    const int orthant = cone->orthant;
#pragma omp simd
    for (int k = 0; k < orthant; k++) {
        const double product =
            (at.s[k] + trial.primal * step.s[k]) * (at.z[k] + trial.dual * step.z[k]);
        shift[k] -= larger(clamp(product, low, high) - product, -high) * inverse_z[k];
    }
}

VECTORISED struct step_lengths cone_step_limits(const struct cone *cone, struct cone_pair step)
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
    for (int b = 0; b < cone->block_count; b++) {
        struct semidefinite *block = cone->blocks[b].semidefinite;
        const int offset = orthant + cone->blocks[b].offset;
        limits.primal = smaller(limits.primal, semidefinite_primal_limit(block, step.s + offset));
        limits.dual = smaller(limits.dual, semidefinite_dual_limit(block, step.z + offset));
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

void cone_mul_blocks(const struct cone *cone, const double *v, double *out)
{
    for (int b = 0; b < cone->block_count; b++) {
        const struct cone_block block = cone->blocks[b];
        semidefinite_mul_H(block.semidefinite, v + block.offset, out + block.offset);
    }
}
