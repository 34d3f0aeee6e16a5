#include "core/base/parallel.h"
#include "core/ipm/ipm.h"
#include "core/kkt/lift.h"
#include "core/kkt/matrix_variable.h"
#include "core/linalg/product.h"
#include "core/linalg/square.h"
#include "core/linalg/vector.h"
#include "core/metric/steps.h"

enum { SLAB = 2048, FLOAT32_FROM = 300 };

/* Shares of the mean diagonal: what is added to it, and of the decrease: the gap that is left. */
static const double DAMPING = 1e-6, SOLVED = 0.02;

/* The Hessian is the sum of G G' * push / width over the band. It grows by slabs of triplets, in
 * panels of columns that threads share. */
struct hessian_sum {
    const struct panel_ops *precision;
    int size, width, count;
    char *lifted, *sum;
    double *minus_weight, *work;
};

static void add_panel(void *context, int index, int lane)
{
    const struct hessian_sum *h = context;
    const size_t first = (size_t)index * h->width, entry = h->precision->entry_size;
    const int rows = h->size - (int)first, cols = smaller_int(h->width, rows);
    const struct panel target = {h->sum + first * (h->size + 1) * entry, rows, cols, h->size};
    for (int k = 0; k < h->count; k += PANEL_MAX_WIDTH) {
        const struct panel source = {h->lifted + (first + (size_t)k * h->size) * entry, rows,
                                     smaller_int(PANEL_MAX_WIDTH, h->count - k), h->size};
        h->precision->update(
            &(struct panel_update){source, h->minus_weight + k, cols, target, NULL},
            h->work + lane * panel_work_size(0, PANEL_MAX_WIDTH));
    }
}

/* A sample of the band says little alone, so it is averaged with those before it. */
static void mix_in(const struct hessian_sum *h, double factor, const struct scan *scan,
                   struct curvature *curvature)
{
    const double carried =
        scan->sampled < scan->in_band ? smaller(curvature->samples, scan->sampled) : 0;
    const double share = scan->sampled ? scan->sampled / (scan->sampled + carried) : 1;
    const size_t size = h->size;
    for (size_t j = 0; j < size; j++)
        for (size_t at = j * size + j; at < (j + 1) * size; at++)
            curvature->H[at] = (1 - share) * curvature->H[at] + share * factor *
                                                                    (h->precision == &panel_float32
                                                                         ? ((float *)h->sum)[at]
                                                                         : ((double *)h->sum)[at]);
    curvature->samples = scan->sampled;
}

static enum error_code update_curvature(struct station at, const struct task *task,
                                        struct curvature *curvature)
{
    const int order = at.program->order, size = semidefinite_size(order),
              slab = smaller_int(SLAB, at.scan->sampled);
    const struct panel_ops *precision = size >= FLOAT32_FROM ? &panel_float32 : &panel_float64;
    struct hessian_sum h = {
        precision,
        size,
        smaller_int(larger_int(size / 128 * 16, 48), PANEL_MAX_WIDTH),
        0,
        arena_alloc(task->arena, (size_t)slab * size + PANEL_OVERREAD, precision->entry_size),
        arena_zeroed(task->arena, (size_t)size * size, precision->entry_size),
        ARENA_NEW(task->arena, double, slab),
        ARENA_NEW(task->arena, double, parallel_lanes(task) * panel_work_size(0, PANEL_MAX_WIDTH))};
    double *differences = ARENA_NEW(task->arena, double, 2 * (size_t)slab * order);
    TRY(arena_status(task->arena));
    for (int first = 0; first < at.scan->sampled; first += slab) {
        TRY(task_poll(task));
        h.count = smaller_int(slab, at.scan->sampled - first);
        for (int t = 0; t < h.count; t++) {
            program_differences(at.program, at.scan->sample[first + t], 1,
                                differences + 2 * (size_t)t * order);
            h.minus_weight[t] = -at.scan->sample[first + t].weight;
        }
        lift_differences(order, h.count, differences, precision, task, h.lifted);
        parallel_for(task, (size + h.width - 1) / h.width, (double)h.count * size * size / 16,
                     add_panel, &h);
    }
    mix_in(&h, at.program->push / at.width, at.scan, curvature);
    return ERR_NONE;
}

/* The loop's variable is B / unit, and its objective is divided by scale. */
struct model {
    int size;
    struct matrix P;
    double *q, *work;
    double unit, scale;
    double at_start, least_gap;
};

static enum error_code build_model(struct station at, const struct curvature *curvature,
                                   struct arena *arena, struct model *model)
{
    const int order = at.program->order, size = semidefinite_size(order);
    double *P = ARENA_NEW(arena, double, (size_t)size *size),
           *start = ARENA_NEW(arena, double, size);
    *model = (struct model){size,
                            {size, size, .values = P},
                            .q = ARENA_NEW(arena, double, size),
                            .work = ARENA_NEW(arena, double, size)};
    TRY(arena_status(arena));
    double mean = 0;
    for (int a = 0; a < size; a++)
        mean += curvature->stiffness * curvature->H[(size_t)a * (size + 1)] / size;
    model->unit = larger(square_trace(order, at.B), 0.1) / order;
    semidefinite_pack(order, at.scan->gradient, model->q);
    mean = larger(mean, 1e-3 * vector_largest(size, model->q) / model->unit);
    model->scale = mean * model->unit * model->unit;
    for (size_t j = 0; j < (size_t)size; j++) {
        for (size_t k = j * size + j; k < (j + 1) * size; k++)
            P[k] =
                curvature->stiffness * curvature->H[k] * model->unit * model->unit / model->scale;
        P[j * size + j] += DAMPING;
    }
    /* Of equally good B a larger is preferred, which keeps the gradient dual feasible. */
    for (int j = 0, k = 0; j < order; k += order - j, j++)
        model->q[k] -= at.precision / (model->unit * order);
    semidefinite_pack(order, at.B, start);
    vector_scale(size, 1 / model->unit, start);
    vector_scale(size, model->unit / model->scale, model->q);
    matrix_multiply_symmetric(&model->P, start, model->work);
    vector_add(size, -1, model->work, model->q);
    model->at_start = vector_dot(size, start, model->work) / 2 + vector_dot(size, start, model->q);
    model->least_gap = at.precision / model->scale / 4;
    return ERR_NONE;
}

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    const struct model *model = context;
    const double enough = larger(SOLVED * (model->at_start - now->objective), model->least_gap);
    const double reach = vector_total(model->size, ipm_current(ipm).x) + 1;
    *done = now->gap <= enough && now->dual * reach <= enough && now->primal <= 1e-9;
    return ERR_NONE;
}

static enum error_code solve_model(struct station at, const struct curvature *curvature,
                                   const struct task *task, struct proposal *proposal)
{
    const int order = at.program->order, size = semidefinite_size(order);
    struct model model;
    double *lower = ARENA_NEW(task->arena, double, size),
           *upper = ARENA_NEW(task->arena, double, size);
    struct ipm_problem problem = {
        .lower = lower,
        .upper = upper,
        .blocks = {.semidefinite_count = 1, .orders = &at.program->order, .explicit_H = true},
        .offset = ARENA_ZEROED(task->arena, double, size),
        .equal_steps = true};
    TRY(build_model(at, curvature, task->arena, &model));
    vector_fill(size, -INFINITY, lower);
    vector_fill(size, INFINITY, upper);
    problem.q = model.q;
    struct ipm *ipm = NULL;
    enum ipm_stop stop = IPM_JUDGED;
    TRY(kkt_matrix_variable_create(order, &model.P, task, &problem.kkt));
    TRY(ipm_create(&problem, task, &ipm));
    TRY(ipm_run_to_the_end(ipm, at.max_iterations, judge, &model, &stop));
    const double *x = (stop == IPM_JUDGED ? ipm_current(ipm) : ipm_best(ipm)).x;
    matrix_multiply_symmetric(&model.P, x, model.work);
    proposal->decrease = model.scale * (model.at_start - vector_dot(size, x, model.work) / 2 -
                                        vector_dot(size, x, model.q));
    proposal->bound = 0;
    proposal->iterations = ipm_iterations(ipm);
    semidefinite_unpack(order, x, proposal->B);
    vector_scale(order * order, model.unit, proposal->B);
    return stop == IPM_OUT_OF_TIME ? ERR_DEADLINE : ERR_NONE;
}

enum error_code newton_step(struct station station, struct curvature *curvature,
                            const struct task *task, struct proposal *proposal)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    enum error_code code = update_curvature(station, &in_scratch, curvature);
    arena_free(&scratch);
    if (code == ERR_NONE)
        code = solve_model(station, curvature, &in_scratch, proposal);
    arena_free(&scratch);
    return code;
}
