#include "core/metric/sweep.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <cblas.h>

enum { BLOCK = 48, MOST_CHUNKS = 16, LEAST_PER_CHUNK = 96, WORK_PER_DISTANCE = 10 };

struct sweeping {
    struct space space;
    int stride, anchors, chunks, block;
    const double *XM, *norms;
    double *workspace;
    const struct task *task;
    anchor_visit *visit;
    void *context;
    atomic_int interruption;
};

int sweep_chunks(int anchors)
{
    const int chunks = smaller_int(anchors / LEAST_PER_CHUNK, MOST_CHUNKS);
    return chunks > 1 ? chunks / 2 * 2 : 1;
}

VECTORISED static void add_norms(int count, const double *norms, double own, double *distances)
{
#pragma omp simd
    for (int k = 0; k < count; k++)
        distances[k] = larger(distances[k] + norms[k] + own, 0);
}

VECTORISED static void measure_differences(const struct sweeping *job, size_t i, double *distances)
{
    const size_t d = job->space.order;
    const double *X = job->space.X, *XM = job->XM;
    for (size_t k = 0; k < (size_t)job->space.count; k++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t a = 0; a < d; a++)
            sum += (X[i * d + a] - X[k * d + a]) * (XM[i * d + a] - XM[k * d + a]);
        distances[k] = larger(sum, 0);
    }
}

static void sweep_chunk(void *context, int chunk, int lane)
{
    struct sweeping *job = context;
    const int n = job->space.count, d = job->space.order, step = job->stride * job->chunks;
    double *distances = job->workspace + (size_t)lane * job->block * n;
    for (int first = chunk * job->stride; first < n && !job->interruption;
         first += job->block * step) {
        const int count = smaller_int(job->block, (n - first + step - 1) / step);
        cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, n, count, d, -2, job->space.X, d,
                    job->XM + (size_t)first * d, d * step, 0, distances, n);
        for (int a = 0, i = first; a < count; a++, i += step) {
            double *row = distances + (size_t)a * n;
            if (job->space.by_differences)
                measure_differences(job, i, row);
            else
                add_norms(n, job->norms, job->norms[i], row);
            row[i] = 0;
            job->visit(job->context, chunk, lane, i, row);
        }
        const enum error_code code = task_poll(job->task);
        if (code != ERR_NONE)
            job->interruption = (int)code;
    }
}

static enum error_code run(struct sweeping *job, struct arena *scratch)
{
    const struct space space = job->space;
    const size_t n = space.count, d = space.order;
    double *XM = ARENA_NEW(scratch, double, space.M ? n *d : 0),
           *norms = ARENA_NEW(scratch, double, n);
    job->workspace = ARENA_NEW(
        scratch, double, smaller_int(job->chunks, parallel_lanes(job->task)) * n * job->block);
    TRY(arena_status(scratch));
    if (space.M)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, space.order, space.count,
                    space.order, 1, space.M, space.order, space.X, space.order, 0, XM, space.order);
    job->XM = space.M ? XM : space.X;
    job->norms = norms;
    for (size_t i = 0; i < n; i++)
        norms[i] = vector_dot(space.order, job->XM + i * d, space.X + i * d);
    parallel_for(job->task, job->chunks, (double)WORK_PER_DISTANCE * job->anchors * space.count,
                 sweep_chunk, job);
    return (enum error_code)job->interruption;
}

enum error_code sweep(struct space space, int stride, const struct task *task, anchor_visit *visit,
                      void *context)
{
    const int anchors = (space.count + stride - 1) / stride;
    struct sweeping job = {space,
                           stride,
                           anchors,
                           sweep_chunks(anchors),
                           smaller_int(BLOCK, anchors),
                           .task = task,
                           .visit = visit,
                           .context = context};
    struct arena scratch = arena_child(task->arena);
    const enum error_code code = run(&job, &scratch);
    arena_free(&scratch);
    return code;
}
