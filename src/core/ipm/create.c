#include "core/ipm/state.h"

#include <limits.h>
#include <math.h>

static bool is_equality(const struct ipm_problem *problem, int a)
{
    return problem->lower[a] == problem->upper[a];
}

static void add_side(struct sides *sides, int index, double sign, double bound)
{
    if (isinf(bound))
        return;
    sides->index[sides->count] = index;
    sides->sign[sides->count] = sign;
    sides->limit[sides->count++] = sign * bound;
}

static enum error_code list_sides(struct ipm *ipm, struct arena *arena)
{
    const struct ipm_problem *problem = &ipm->problem;
    size_t count = 0;
    for (int a = 0; a < ipm->linear; a++)
        if (!is_equality(problem, a))
            count += !isinf(problem->lower[a]) + !isinf(problem->upper[a]);
    ipm->sides =
        (struct sides){0, ARENA_NEW(arena, int, count), ARENA_NEW(arena, double, count),
                       ARENA_NEW(arena, double, count), ARENA_ZEROED(arena, double, count)};
    ipm->is_equality = ARENA_ZEROED(arena, double, ipm->size);
    ipm->equal_to = ARENA_ZEROED(arena, double, ipm->size);
    TRY(arena_status(arena));
    for (int a = 0; a < ipm->linear; a++) {
        if (is_equality(problem, a)) {
            ipm->is_equality[a] = 1;
            ipm->equal_to[a] = problem->lower[a];
        } else {
            add_side(&ipm->sides, a, -1, problem->lower[a]);
        }
    }
    for (int a = 0; a < ipm->linear; a++)
        if (!is_equality(problem, a))
            add_side(&ipm->sides, a, 1, problem->upper[a]);
    return ERR_NONE;
}

static double *doubles(struct arena *arena, int count)
{
    return ARENA_NEW(arena, double, count);
}

static struct direction new_direction(const struct ipm *ipm, struct arena *arena)
{
    const int slacks = ipm->cone.size;
    return (struct direction){.shift = doubles(arena, slacks),
                              .rhs = doubles(arena, ipm->size),
                              .u = doubles(arena, ipm->size),
                              .pair = {doubles(arena, slacks), doubles(arena, slacks)}};
}

static enum error_code allocate_vectors(struct ipm *ipm, struct arena *arena)
{
    const int n = ipm->n, size = ipm->size, slacks = ipm->cone.size;
    ipm->v = doubles(arena, size);
    ipm->y = doubles(arena, size);
    ipm->at = (struct cone_pair){doubles(arena, slacks), doubles(arena, slacks)};
    ipm->Px = doubles(arena, n);
    ipm->Cty = doubles(arena, n);
    ipm->residual = doubles(arena, size);
    ipm->slack_residual = doubles(arena, slacks);
    ipm->block_residual = doubles(arena, size - ipm->linear);
    ipm->diagonal = doubles(arena, ipm->linear);
    ipm->side_gain = doubles(arena, ipm->sides.count);
    ipm->step_products =
        (struct kkt_products){doubles(arena, n), doubles(arena, size - n), doubles(arena, n)};
    ipm->step = new_direction(ipm, arena);
    ipm->trial = new_direction(ipm, arena);
    ipm->work = doubles(arena, size);
    ipm->expected = ARENA_ZEROED(arena, signed char, size);
    ipm->record.best =
        (struct ipm_point){ARENA_ZEROED(arena, double, n), ARENA_ZEROED(arena, double, size),
                           ARENA_ZEROED(arena, double, size - ipm->linear)};
    return kkt_refiner_create(&ipm->problem.kkt, arena, &ipm->refiner);
}

enum error_code ipm_create(const struct ipm_problem *problem, const struct task *task,
                           struct ipm **out)
{
    struct arena *arena = task->arena;
    struct ipm *ipm = *out = ARENA_NEW(arena, struct ipm, 1);
    TRY(arena_status(arena));
    const int n = problem->kkt.variables, size = n + problem->kkt.rows;
    *ipm = (struct ipm){.problem = *problem,
                        .task = task,
                        .n = n,
                        .linear = size - cone_shape_size(problem->blocks),
                        .size = size,
                        .record.best_merit = INFINITY,
                        .max_iterations = INT_MAX};

    TRY(list_sides(ipm, arena));
    TRY(cone_create(ipm->sides.count, problem->blocks, task, &ipm->cone));
    return allocate_vectors(ipm, arena);
}
