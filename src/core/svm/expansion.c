#include "core/svm/expansion.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/linalg/product.h"

/* So many kernel values pass between looks at the clock. */
enum { VALUES_PER_POLL = 1 << 18 };

struct summation {
    const struct basis *basis;
    struct packed probes;
    const double *coefficients;
    const struct task *task;
    struct block size;
    char *workspace;
    size_t lane_bytes;
    double *sums;
    atomic_int interruption;
};

static void sum_stretch(void *context, int index, int lane)
{
    struct summation *job = context;
    struct block block = job->size;
    block.first_point = index * block.points;
    block.points = smaller_int(block.points, job->basis->points.count - block.first_point);
    block.out = job->workspace + lane * job->lane_bytes;
    size_t unpolled = index % 16 ? 0 : VALUES_PER_POLL;
    for (; block.first_probe < job->probes.count && !job->interruption;
         block.first_probe += block.probes) {
        block.probes = smaller_int(block.probes, job->probes.count - block.first_probe);
        basis_evaluate(job->basis, &job->probes, block);
        basis_accumulate(job->basis, block, job->coefficients + block.first_probe,
                         job->sums + block.first_point);
        unpolled += (size_t)block.probes * block.points;
        if (unpolled >= VALUES_PER_POLL) {
            const enum error_code code = task_poll(job->task);
            if (code != ERR_NONE)
                job->interruption = (int)code;
            unpolled = 0;
        }
    }
}

static enum error_code add_up(struct summation *job, struct expansion expansion,
                              struct arena *scratch)
{
    const struct basis *basis = job->basis;
    const int stretches = (basis->points.count + job->size.points - 1) / job->size.points;
    job->size.probes = smaller_int(job->size.probes, expansion.count);
    job->lane_bytes = job->size.probes * job->size.stride * precision_size(basis->precision);
    job->workspace =
        arena_zeroed(scratch, smaller_int(stretches, parallel_lanes(job->task)), job->lane_bytes);
    TRY(probes_create(basis, &basis->samples->X, expansion.count, expansion.rows, scratch,
                      &job->probes));
    TRY(arena_status(scratch));
    const double work = 4 * samples_cost(basis->samples) * expansion.count * basis->points.count;
    parallel_for(job->task, stretches, work, sum_stretch, job);
    return (enum error_code)job->interruption;
}

enum error_code expansion_add(const struct basis *basis, struct expansion expansion,
                              const struct task *task, double *sums)
{
    struct arena scratch = arena_child(task->arena);
    struct summation job = {.basis = basis,
                            .coefficients = expansion.coefficients,
                            .task = task,
                            .size = basis_block_size(basis),
                            .sums = sums};
    const enum error_code code = add_up(&job, expansion, &scratch);
    arena_free(&scratch);
    return code;
}

/* The terms cancel where the features have a large offset, hence the wider sums. */
enum error_code expansion_weights(const struct matrix *X, struct expansion expansion,
                                  struct arena *arena, double *weights)
{
    struct arena scratch = arena_child(arena);
    long double *sums = ARENA_ZEROED(&scratch, long double, X->cols);
    TRY(arena_status(&scratch));
    for (int i = 0; i < expansion.count; i++) {
        const struct row row = matrix_row(X, expansion.rows[i]);
        for (int k = 0; k < row.count; k++)
            sums[row_column(row, k)] += (long double)expansion.coefficients[i] * row.values[k];
    }
    for (int a = 0; a < X->cols; a++)
        weights[a] = (double)sums[a];
    arena_free(&scratch);
    return ERR_NONE;
}

static enum error_code add_at(const struct samples *samples, enum precision precision,
                              struct expansion expansion, int count, const int *rows,
                              const struct task *task, double *sums)
{
    if (samples->kernel.kind != SVM_LINEAR) {
        struct basis basis;
        TRY(basis_create(samples, precision, count, rows, task->arena, &basis));
        return expansion_add(&basis, expansion, task, sums);
    }
    double *weights = ARENA_NEW(task->arena, double, samples->X.cols);
    TRY(arena_status(task->arena));
    TRY(expansion_weights(&samples->X, expansion, task->arena, weights));
    for (int p = 0; p < count; p++)
        sums[p] += row_dot(matrix_row(&samples->X, rows[p]), weights);
    return ERR_NONE;
}

enum error_code expansion_add_at(const struct samples *samples, enum precision precision,
                                 struct expansion expansion, int count, const int *rows,
                                 const struct task *task, double *sums)
{
    if (expansion.count == 0)
        return ERR_NONE;
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code =
        add_at(samples, precision, expansion, count, rows, &in_scratch, sums);
    arena_free(&scratch);
    return code;
}
