#include "core/metric/scan.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/metric/order.h"

#include <cblas.h>

/* What a chunk of anchors has added up. Its sample takes every gap-th triplet of the band. */
struct tally {
    double value, slopes, in_band;
    double *degree; /* for each point, the weights of the pairs that it is in */
    struct triplet *sample;
    int sampled;
    long gap, next;
};

/* One anchor's pairs: first its rivals that are near enough to matter, and then its targets. */
struct lane {
    int rivals, pairs;
    int *other;
    double *distance, *weight;
    double *sorted, *sums, *squares; /* the rivals' distances, and prefix sums of them */
    double *level, *count;           /* differences along the sorted rivals; see add_target() */
    uint64_t *order, *spare;
};

struct scanning {
    const struct scan_request *request;
    struct tally *tallies;
    struct lane *lanes;
    int quota;
    double *pulls; /* for each anchor, the weighted sum of the points that it is paired with */
};

static void list_pairs(const struct scan_request *request, int i, const double *distances,
                       struct lane *lane)
{
    const struct points *points = request->points;
    const int group = points->group[i], targets = target_count(points, group);
    const int bounds[4] = {0, points->group_start[group], points->group_start[group + 1],
                           points->count};
    double reach = 0;
    for (int k = 0; k < targets; k++)
        reach = larger(distances[target_of(points, i, k)], reach);
    reach = targets ? reach + 1 + request->width / 2 : -1;
    int count = 0;
    for (int side = 0; side < 4; side += 2)
        for (int k = bounds[side]; k < bounds[side + 1]; k++) {
            lane->other[count] = k;
            count +=
                (distances[k] < reach) & (!request->spot || request->spot[k] == request->spot[i]);
        }
    lane->rivals = count;
    for (int k = 0; k < targets; k++)
        lane->other[count++] = target_of(points, i, k);
    lane->pairs = count;
    for (int p = 0; p < count; p++)
        lane->distance[p] = distances[lane->other[p]];
}

static void sort_rivals(struct lane *lane)
{
    order_values(lane->rivals, lane->distance, lane->sorted, lane->order, lane->spare);
    double sum = lane->sums[0] = 0, squares = lane->squares[0] = 0;
    for (int k = 0; k < lane->rivals; k++) {
        lane->sums[k + 1] = sum += lane->sorted[k];
        lane->squares[k + 1] = squares += lane->sorted[k] * lane->sorted[k];
    }
    vector_fill(lane->rivals + 1, 0, lane->level);
    vector_fill(lane->rivals + 1, 0, lane->count);
}

/* When the sample is full, every other triplet of it goes. */
static void sample_band(struct tally *tally, int quota, const struct lane *lane, int i, int p,
                        int first, int end)
{
    for (; tally->next < end - first; tally->next += tally->gap) {
        if (tally->sampled == quota) {
            for (int k = 0; k < quota / 2; k++)
                tally->sample[k] = tally->sample[(size_t)2 * k];
            tally->sampled = quota / 2;
            tally->gap *= 2;
        }
        const long k = first + tally->next;
        tally->sample[tally->sampled++] =
            (struct triplet){i, lane->other[p], lane->other[lane->order[k]], 0,
                             1 + lane->distance[p] - lane->sorted[k]};
    }
    tally->next -= end - first;
}

/* Rivals before low are above the band, and those from there to high in it, with the slope
 * (top - distance) / width. So a rival's slopes sum to level - count * distance / width. */
INLINED void add_target(const struct scanning *job, struct tally *tally, struct lane *lane, int i,
                        int p, int low, int high)
{
    const double width = job->request->width, margin = 1 + lane->distance[p],
                 top = margin + width / 2;
    const double count = high - low, sum = lane->sums[high] - lane->sums[low],
                 per_width = width > 0 ? 1 / width : 0;
    const double squares =
        count * top * top - 2 * top * sum + (lane->squares[high] - lane->squares[low]);
    const double band_slopes = clamp((count * top - sum) * per_width, 0, count);
    const double hinges =
        low * margin - lane->sums[low] + clamp(squares * per_width / 2, 0, band_slopes * width / 2);
    tally->value += lane->distance[p] + job->request->push * hinges;
    tally->slopes += low + band_slopes;
    tally->in_band += count;
    lane->weight[p] = 1 + job->request->push * (low + band_slopes);
    lane->level[high] += top * per_width;
    lane->level[low] += 1 - top * per_width;
    lane->count[high] += 1;
    lane->count[low] -= 1;
    if (job->quota > 0)
        sample_band(tally, job->quota, lane, i, p, low, high);
}

VECTORISED static void add_targets(const struct scanning *job, struct tally *tally,
                                   struct lane *lane, int i)
{
    enum { TOGETHER = SEARCHES / 2 };
    const double half = job->request->width / 2;
    for (int first = lane->rivals; first < lane->pairs; first += TOGETHER) {
        double edges[2 * TOGETHER];
        int below[2 * TOGETHER];
        for (int e = 0; e < 2 * TOGETHER; e++)
            edges[e] = 1 + lane->distance[smaller_int(first + e / 2, lane->pairs - 1)] +
                       (e % 2 ? half : -half);
        count_below(lane->rivals, lane->sorted, edges, below);
        for (int p = first; p < smaller_int(first + TOGETHER, lane->pairs); p++)
            add_target(job, tally, lane, i, p, below[2 * (p - first)], below[2 * (p - first) + 1]);
    }
}

static void weigh_rivals(const struct scan_request *request, const struct lane *lane)
{
    const double per_width = request->width > 0 ? 1 / request->width : 0;
    double level = 0, count = 0;
    for (int k = lane->rivals - 1; k >= 0; k--) {
        level += lane->level[k + 1];
        count += lane->count[k + 1];
        lane->weight[lane->order[k]] =
            -request->push * (level - count * lane->sorted[k] * per_width);
    }
}

VECTORISED static void add_pulls(struct space space, const struct lane *lane, int i, double *degree,
                                 double *restrict pull)
{
    const size_t d = space.order;
    const double *w = lane->weight;
    const int *other = lane->other;
    double own = 0;
    int p = 0;
    for (; p + 4 <= lane->pairs; p += 4) {
        const double *a = space.X + other[p] * d, *b = space.X + other[p + 1] * d;
        const double *c = space.X + other[p + 2] * d, *e = space.X + other[p + 3] * d;
#pragma omp simd
        for (size_t r = 0; r < d; r++)
            pull[r] += w[p] * a[r] + w[p + 1] * b[r] + w[p + 2] * c[r] + w[p + 3] * e[r];
    }
    for (; p < lane->pairs; p++)
        vector_add(space.order, w[p], space.X + other[p] * d, pull);
    for (p = 0; p < lane->pairs; p++) {
        degree[other[p]] += w[p];
        own += w[p];
    }
    degree[i] += own;
}

static void visit(void *context, int chunk, int lane_index, int i, double *distances)
{
    const struct scanning *job = context;
    const struct scan_request *request = job->request;
    struct lane lane = job->lanes[lane_index];
    struct tally tally = job->tallies[chunk], *total = &job->tallies[chunk];
    tally.value = tally.slopes = 0;
    list_pairs(request, i, distances, &lane);
    sort_rivals(&lane);
    add_targets(job, &tally, &lane, i);
    tally.value += total->value;
    tally.slopes += total->slopes;
    *total = tally;
    if (job->quota == 0)
        return;
    weigh_rivals(request, &lane);
    add_pulls(request->space, &lane, i, tally.degree,
              job->pulls + (size_t)i * request->space.order);
}

/* The sum of w (x_i - x_k)(x_i - x_k)' is X' diag(degree) X - X' pulls - pulls' X. */
static void sum_gradient(const struct scanning *job, int chunks, double *gradient)
{
    const struct space space = job->request->space;
    const size_t d = space.order;
    for (int i = 0; i < space.count; i++) {
        double degree = 0;
        for (int chunk = 0; chunk < chunks; chunk++)
            degree += job->tallies[chunk].degree[i];
        vector_add(space.order, -degree / 2, space.X + i * d, job->pulls + i * d);
    }
    cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, space.order, space.count,
                 -job->request->stride, space.X, space.order, job->pulls, space.order, 0, gradient,
                 space.order);
    for (size_t j = 0; j < d; j++)
        for (size_t i = j + 1; i < d; i++)
            gradient[i * d + j] = gradient[j * d + i];
}

static void sum_tallies(const struct scanning *job, int chunks, struct scan *scan)
{
    const int stride = job->request->stride;
    *scan = (struct scan){.gradient = scan->gradient, .sample = scan->sample};
    for (const struct tally *tally = job->tallies; tally < job->tallies + chunks; tally++) {
        scan->value += stride * tally->value;
        scan->slopes += stride * tally->slopes;
        scan->in_band += stride * tally->in_band;
        for (int k = 0; k < tally->sampled; k++) {
            scan->sample[scan->sampled] = tally->sample[k];
            scan->sample[scan->sampled++].weight =
                (float)(stride * tally->in_band / tally->sampled);
        }
    }
}

static struct lane lane_create(size_t n, struct arena *arena)
{
    return (struct lane){
        .other = ARENA_NEW(arena, int, n + 1),
        .distance = ARENA_NEW(arena, double, n),
        .weight = ARENA_NEW(arena, double, n),
        .sorted = ARENA_NEW(arena, double, n + 1),
        .sums = ARENA_NEW(arena, double, n + 1),
        .squares = ARENA_NEW(arena, double, n + 1),
        .level = ARENA_NEW(arena, double, n + 1),
        .count = ARENA_NEW(arena, double, n + 1),
        .order = ARENA_NEW(arena, uint64_t, n),
        .spare = ARENA_NEW(arena, uint64_t, n),
    };
}

static enum error_code run(const struct scan_request *request, const struct task *task,
                           struct scan *scan)
{
    struct arena *arena = task->arena;
    const size_t n = request->space.count, weighed = request->most_sampled ? n : 0;
    const int chunks = sweep_chunks((request->space.count + request->stride - 1) / request->stride);
    const int lanes = smaller_int(chunks, parallel_lanes(task));
    struct scanning job = {request, ARENA_NEW(arena, struct tally, chunks),
                           ARENA_NEW(arena, struct lane, lanes),
                           request->most_sampled / chunks / 2 * 2,
                           ARENA_ZEROED(arena, double, weighed * request->space.order)};
    TRY(arena_status(arena));
    for (int chunk = 0; chunk < chunks; chunk++)
        job.tallies[chunk] =
            (struct tally){.degree = ARENA_ZEROED(arena, double, weighed),
                           .gap = 1,
                           .sample = job.quota ? scan->sample + (size_t)chunk * job.quota : NULL};
    for (int lane = 0; lane < lanes; lane++)
        job.lanes[lane] = lane_create(n, arena);
    TRY(arena_status(arena));
    TRY(sweep(request->space, request->stride, task, visit, &job));
    sum_tallies(&job, chunks, scan);
    if (job.quota > 0)
        sum_gradient(&job, chunks, scan->gradient);
    return ERR_NONE;
}

enum error_code scan_triplets(const struct scan_request *request, const struct task *task,
                              struct scan *scan)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = run(request, &in_scratch, scan);
    arena_free(&scratch);
    return code;
}
