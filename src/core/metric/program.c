#include "core/metric/program.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <math.h>

/* Points that only rounding separates lie on the same spot. */
static enum error_code find_spots(const struct whitening *whitening, const struct task *task,
                                  struct program *program)
{
    const int n = program->points->count;
    int *spot = ARENA_NEW(task->arena, int, n), *leaders = ARENA_NEW(task->arena, int, n),
        spots = 0;
    TRY(arena_status(task->arena));
    for (int i = 0; i < n; i++) {
        double nearest = INFINITY;
        for (spot[i] = 0; spot[i] < spots; spot[i]++) {
            const double apart = whitening_separation(whitening, i, leaders[spot[i]]);
            if (apart <= whitening->noise)
                break;
            nearest = smaller(apart * apart, nearest);
        }
        if (spot[i] == spots) {
            TRY(task_poll(task));
            leaders[spots++] = i;
            program->least_separation = smaller(nearest, program->least_separation);
        }
    }
    program->spot = spot;
    return ERR_NONE;
}

enum error_code program_create(const struct points *points, const struct whitening *whitening,
                               double push, const struct task *task, struct program *program)
{
    const int order = whitening->rank - whitening->separating;
    const size_t d = order;
    double *Y = ARENA_NEW(task->arena, double, points->count *d);
    *program = (struct program){points,
                                order,
                                Y,
                                whitening->scatter + whitening->separating,
                                NULL,
                                INFINITY,
                                push,
                                eigen_create(larger_int(order, 1), task->arena),
                                ARENA_NEW(task->arena, double, d *d),
                                ARENA_NEW(task->arena, double, d),
                                ARENA_NEW(task->arena, double, 2 * d)};
    TRY(arena_status(task->arena));
    for (size_t i = 0; i < (size_t)points->count; i++)
        vector_copy(order, whitening->Y + i * whitening->rank + whitening->separating, Y + i * d);
    return whitening->separating ? find_spots(whitening, task, program) : ERR_NONE;
}

void program_differences(const struct program *program, struct triplet triplet, double scale,
                         double *out)
{
    const size_t d = program->order;
    const double *anchor = program->Y + triplet.anchor * d;
    for (size_t a = 0; a < d; a++) {
        out[a] = scale * (anchor[a] - program->Y[triplet.rival * d + a]);
        out[d + a] = scale * (anchor[a] - program->Y[triplet.target * d + a]);
    }
}

/* With e the least eigenvalue of C^-1/2 gradient C^-1/2, theta = 1 / (1 - e) if e is negative. */
double program_bound(const struct program *program, double slopes, const double *gradient)
{
    const size_t d = program->order;
    for (size_t j = 0; j < d; j++)
        for (size_t i = j; i < d; i++)
            program->square[j * d + i] =
                gradient[j * d + i] / sqrt(program->scatter[i] * program->scatter[j]);
    if (!eigen_values(program->eigen, program->square, program->values))
        return 0;
    return program->push * slopes / (1 - smaller(program->values[0], 0));
}

/* No two points are farther apart under B = V V' than twice the farthest from their centre. */
static double widest_distance(const struct program *program, int count, const double *V)
{
    const size_t d = program->order;
    double widest = 0;
    for (int i = 0; i < program->points->count; i++) {
        double norm = 0;
        for (int v = 0; v < count; v++)
            norm += pow(vector_dot(program->order, V + v * d, program->Y + i * d), 2);
        widest = larger(4 * norm, widest);
    }
    return widest;
}

enum error_code program_factor(const struct program *program, const struct whitening *whitening,
                               const double *B, double floor, struct arena *arena, double **F,
                               int *rank)
{
    const int d = program->points->features, order = program->order,
              separating = whitening->separating;
    double *vectors = program->square;
    int count = 0;
    vector_copy(order * order, B, vectors);
    if (order > 0 && eigen_vectors(program->eigen, vectors, program->values))
        while (count < order && program->values[order - 1 - count] > floor)
            count++;
    for (int v = order - count; v < order; v++)
        vector_scale(order, sqrt(program->values[v]), vectors + (size_t)v * order);
    vectors += (size_t)(order - count) * order;
    *rank = count + separating;
    *F = ARENA_NEW(arena, double, (size_t)*rank *d);
    TRY(arena_status(arena));
    if (count)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, count, d, order, 1, vectors, order,
                    whitening->map + (size_t)separating * d, d, 0, *F, *rank);
    /* A little more than enough, so that rounding leaves no hinge just above zero. */
    const double reach = separating ? 1.001 * (1 + widest_distance(program, count, vectors)) : 0;
    for (size_t s = 0; s < (size_t)separating; s++)
        for (size_t a = 0; a < (size_t)d; a++)
            (*F)[a * *rank + count + s] =
                sqrt(reach / program->least_separation) * whitening->map[s * d + a];
    return ERR_NONE;
}
