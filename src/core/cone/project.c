#include "core/cone/project.h"

#include "core/linalg/eigen.h"
#include "core/linalg/vector.h"

#include <math.h>

static void project_second_order(int size, double least, double *v)
{
    const double norm = sqrt(vector_dot(size - 1, v + 1, v + 1));
    const double upper = larger(v[0] + norm, least), lower = larger(v[0] - norm, least);
    v[0] = (upper + lower) / 2;
    vector_scale(size - 1, norm > 0 ? (upper - lower) / (2 * norm) : 0, v + 1);
}

static enum error_code project_semidefinite(int order, double least, struct arena *arena, double *v)
{
    const size_t entries = (size_t)order * order;
    struct eigen *eigen = eigen_create(order, arena);
    double *root = ARENA_NEW(arena, double, entries), *M = ARENA_NEW(arena, double, entries);
    double *values = ARENA_NEW(arena, double, order);
    TRY(arena_status(arena));
    semidefinite_unpack(order, v, root);
    if (!eigen_project(eigen, least, root, values, M))
        return ERR_PIVOT;
    semidefinite_pack(order, M, v);
    return ERR_NONE;
}

enum error_code cone_project(const struct cone *cone, double least, struct arena *arena, double *v)
{
    for (int k = 0; k < cone->orthant; k++)
        v[k] = larger(v[k], least);
    const struct second_order *cones = &cone->second_order;
    for (int b = 0, first = cone->orthant; b < cones->count; first += cones->sizes[b++])
        project_second_order(cones->sizes[b], least, v + first);
    for (int b = 0; b < cone->semidefinite_count; b++) {
        const struct semidefinite_block block = cone->semidefinite[b];
        struct arena scratch = arena_child(arena);
        const enum error_code code =
            project_semidefinite(block.order, least, &scratch, v + block.offset);
        arena_free(&scratch);
        TRY(code);
    }
    return ERR_NONE;
}
