#include "core/metric/program.h"

#include "core/base/simd.h"

#include <cblas.h>
#include <math.h>

/* Groups that are closer than this, squared, in the separating directions lie on the same spot. */
static const double SAME_SPOT = 1e-10;

struct builder {
    const struct points *points;
    const struct whitening *whitening;
    struct program *program;
    int *near, *start, *far;
};

static int pair_index(int i, int j)
{
    return semidefinite_size(larger_int(i, j)) + smaller_int(i, j);
}

static void fill_differences(int count, const struct whitening *whitening, double scale,
                             double *entry)
{
    const size_t rank = whitening->rank;
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++)
            for (size_t a = whitening->separating; a < rank; a++)
                *entry++ = scale * (whitening->Y[i * rank + a] - whitening->Y[j * rank + a]);
}

static double separation(const struct whitening *whitening, int i, int k)
{
    const size_t rank = whitening->rank;
    double sum = 0;
    for (int a = 0; a < whitening->separating; a++) {
        const double difference = whitening->Y[i * rank + a] - whitening->Y[k * rank + a];
        sum += difference * difference;
    }
    return sum;
}

/* Adds the run of anchor i and target j, whose group is first .. end. */
static void add_run(struct builder *builder, int i, int j, int first, int end)
{
    struct program *program = builder->program;
    int next = builder->start[program->list.runs];
    for (int k = 0; k < builder->points->count; k++) {
        if (k >= first && k < end)
            continue;
        const double apart = separation(builder->whitening, i, k);
        if (apart > SAME_SPOT)
            program->least_separation = smaller(program->least_separation, apart);
        else
            builder->far[next++] = pair_index(i, k);
    }
    builder->near[program->list.runs++] = pair_index(i, j);
    builder->start[program->list.runs] = next;
}

static size_t count_runs(const struct points *points)
{
    size_t runs = 0;
    for (int g = 0; g < points->groups; g++) {
        const size_t size = points->group_start[g + 1] - points->group_start[g];
        runs += size * size;
    }
    return runs;
}

static enum error_code sum_scatter(struct program *program, struct arena *arena)
{
    const struct triplet_list *list = &program->list;
    const size_t order = list->order;
    double *C = ARENA_ZEROED(arena, double, order *order);
    double *packed = ARENA_NEW(arena, double, semidefinite_size(list->order));
    TRY(arena_status(arena));
    for (int r = 0; r < list->runs; r++) {
        const double *v = list->differences + list->near[r] * order;
        for (size_t b = 0; b < order; b++)
            for (size_t a = b; a < order; a++)
                C[b * order + a] += v[a] * v[b];
    }
    semidefinite_pack(list->order, C, packed);
    program->scatter = packed;
    return ERR_NONE;
}

enum error_code program_create(const struct points *points, const struct whitening *whitening,
                               double push, struct arena *arena, struct program *program)
{
    const int order = whitening->rank - whitening->separating;
    const int pairs = semidefinite_size(points->count);
    const size_t runs = count_runs(points);
    double *differences = ARENA_NEW(arena, double, (size_t)pairs *order);
    struct builder builder = {
        .points = points,
        .whitening = whitening,
        .program = program,
        .near = ARENA_NEW(arena, int, runs),
        .start = ARENA_ZEROED(arena, int, runs + 1),
        .far = ARENA_NEW(arena, int, (size_t)points->triplets),
    };
    TRY(arena_status(arena));
    *program = (struct program){
        .list = {order, pairs, 0, differences, builder.near, builder.start, builder.far},
        .push = push,
        .scale = 1 / sqrt(points->triplets),
        .least_separation = INFINITY,
    };
    fill_differences(points->count, whitening, program->scale, differences);
    const int *start = points->group_start;
    for (int g = 0; g < points->groups; g++)
        for (int i = start[g]; i < start[g + 1]; i++)
            for (int j = start[g]; j < start[g + 1]; j++)
                add_run(&builder, i, j, start[g], start[g + 1]);
    return sum_scatter(program, arena);
}

/* The largest D(i, j) within a group. */
static double widest_near_pair(const struct triplet_list *list, const struct program_answer *answer)
{
    const size_t order = list->order;
    double widest = 0;
    for (int r = 0; r < list->runs; r++) {
        double distance = 0;
        for (int v = 0; v < answer->count; v++) {
            const double along = cblas_ddot(list->order, answer->vectors + v * order, 1,
                                            list->differences + list->near[r] * order, 1);
            distance += along * along;
        }
        widest = larger(widest, distance);
    }
    return widest;
}

enum error_code program_factor(const struct program *program, const struct program_answer *answer,
                               const struct points *points, const struct whitening *whitening,
                               struct arena *arena, double **F, int *rank)
{
    const int d = points->features;
    const int order = program->list.order;
    const int separating = whitening->separating;
    *rank = answer->count + separating;
    *F = ARENA_NEW(arena, double, (size_t)*rank *d);
    TRY(arena_status(arena));
    if (answer->count)
        cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, answer->count, d, order, program->scale,
                    answer->vectors, order, whitening->map + (size_t)separating * d, d, 0, *F,
                    *rank);
    if (!separating)
        return ERR_NONE;
    /* A little more than enough, so that rounding leaves no hinge just above zero. */
    const double reach = 1.001 * (1 + widest_near_pair(&program->list, answer));
    const double root = sqrt(reach / program->least_separation);
    for (size_t s = 0; s < (size_t)separating; s++)
        for (size_t a = 0; a < (size_t)d; a++)
            (*F)[a * *rank + answer->count + s] = root * whitening->map[s * d + a];
    return ERR_NONE;
}
