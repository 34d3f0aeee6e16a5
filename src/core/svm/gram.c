#include "core/svm/gram.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"

#include <string.h>

enum { BAND = 128 }; /* rows that a thread fills at a time */

struct filling {
    const struct basis *basis;
    struct packed probes;
    const struct task *task;
    char *out;
    size_t size, stride;
    int band;
    atomic_int interruption;
};

INLINED void mirror(const struct filling *job, size_t size, int first, int end)
{
    for (size_t top = first; top < (size_t)end; top += 16)
        for (size_t j = 0; j < (size_t)end; j++)
            for (size_t i = top > j ? top : j + 1; i < top + 16 && i < (size_t)end; i++)
                memcpy(job->out + (j * job->stride + i) * size,
                       job->out + (i * job->stride + j) * size, size);
}

/* Computes a band of rows up to the diagonal and mirrors it, unless the layout needs whole rows.
 * The longest bands go first. */
static void fill_band(void *context, int index, int lane)
{
    struct filling *job = context;
    const int count = job->probes.count, first = ((count - 1) / job->band - index) * job->band;
    const int end = smaller_int(first + job->band, count);
    const bool whole = job->basis->samples->layout == LAYOUT_POSTINGS;
    const enum error_code code = task_poll(job->task);
    (void)lane;
    if (code != ERR_NONE) {
        job->interruption = (int)code;
        return;
    }
    basis_evaluate(job->basis, &job->probes,
                   (struct block){first, end - first, 0, whole ? count : end,
                                  job->out + first * job->stride * job->size, job->stride});
    if (!whole && job->size == sizeof(float))
        mirror(job, sizeof(float), first, end);
    else if (!whole)
        mirror(job, sizeof(double), first, end);
}

enum error_code gram_fill(const struct basis *basis, const struct task *task, void *out)
{
    const struct packed *points = &basis->points;
    struct arena scratch = arena_child(task->arena);
    struct filling job = {.basis = basis,
                          .task = task,
                          .out = out,
                          .size = precision_size(basis->precision),
                          .stride = basis_padded(points->count),
                          .band = points->count > 16 * BAND ? 4 * BAND : BAND};
    job.interruption =
        (int)probes_create(basis, points->X, points->count, points->rows, &scratch, &job.probes);
    if (job.interruption == ERR_NONE)
        parallel_for(task, (points->count + job.band - 1) / job.band,
                     2 * samples_cost(basis->samples) * points->count * points->count, fill_band,
                     &job);
    arena_free(&scratch);
    return (enum error_code)job.interruption;
}

static enum error_code measure_all(const struct samples *samples, const struct task *task,
                                   float *out)
{
    struct basis basis;
    int *rows = ARENA_NEW(task->arena, int, samples->X.rows);
    TRY(arena_status(task->arena));
    for (int i = 0; i < samples->X.rows; i++)
        rows[i] = i;
    TRY(basis_create(samples, FLOAT32, samples->X.rows, rows, task->arena, &basis));
    basis.measures_only = true;
    return gram_fill(&basis, task, out);
}

enum error_code gram_share(struct samples *samples, double values_needed, const struct task *task)
{
    const struct memory_budget *budget = task->arena->budget;
    const size_t entries = (size_t)samples->X.rows * basis_padded(samples->X.rows);
    struct samples looked_up = *samples;
    looked_up.layout = LAYOUT_GIVEN;
    const double afresh = samples_cost(samples), lookup = samples_cost(&looked_up);
    const bool pays = (double)entries * (afresh + lookup) / 2 < values_needed * (afresh - lookup);
    if (!pays || !samples_suit_float32(samples) || samples->kernel.kind == SVM_LINEAR ||
        entries * sizeof(float) > budget_available(budget) / 2)
        return ERR_NONE;
    float *shared = ARENA_NEW(task->arena, float, entries);
    TRY(arena_status(task->arena));
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = measure_all(samples, &in_scratch, shared);
    arena_free(&scratch);
    samples->shared = code == ERR_NONE ? shared : NULL;
    return code == ERR_DEADLINE ? ERR_NONE : code;
}
