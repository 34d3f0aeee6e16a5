/* The dual of the problem in which triplets below the band are dropped, and those above it share
 * one hinge. With F the sum of their G and f their count, over slopes x in [0, 1] and e in [0, f]:
 *
 *     maximise  sum x + f - e   subject to   C / push - F - sum x_t G_t + e F / f  semidefinite.
 *
 * e is zero at a good B; it is there so that the dual is feasible from any. */
#include "core/base/simd.h"
#include "core/ipm/ipm.h"
#include "core/kkt/schur.h"
#include "core/linalg/square.h"
#include "core/linalg/vector.h"
#include "core/metric/steps.h"

#include <math.h>

/* The loop's units are this share of the mean eigenvalue of B, and of the band's width. */
static const double UNIT_SHARE = 0.1;

/* The loop sees differences times root, margins over margin_unit, and so B / (root^2 margin_unit).
 */
struct margin {
    struct station at;
    const struct triplet *triplets;
    int count, size;
    double root, margin_unit;
    double fixed; /* f */
    double *differences, *last, *offset, *x, *square;
    struct ipm_problem problem;
    struct kkt_products products;
    struct proposal *proposal;
    double value; /* of the proposal, in this problem */
};

static enum error_code judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                             bool *done)
{
    struct margin *m = context;
    const struct program *program = m->at.program;
    (void)now;
    const struct ipm_point point = ipm_current(ipm);
    const double *z = point.y + m->count + 1, *u = m->products.Cty;

    for (int t = 0; t <= m->count; t++)
        m->x[t] = clamp(point.x[t], 0, t < m->count ? 1 : m->fixed);
    m->problem.kkt.ops->multiply(m->problem.kkt.self, m->x, z, m->products);
    double value = m->fixed + m->margin_unit * vector_dot(m->size, m->offset, z);
    for (int t = 0; t < m->count; t++)
        value += larger(1 - m->margin_unit * u[t], 0);
    value = program->push * (value + m->fixed * larger(-1 - m->margin_unit * u[m->count], 0));
    if (value < m->value) {
        m->value = value;
        semidefinite_unpack(program->order, z, m->proposal->B);
        vector_scale(program->order * program->order, m->root * m->root * m->margin_unit,
                     m->proposal->B);
    }
    for (int a = 0; a < m->size; a++)
        m->products.Cx[a] =
            program->push * (m->offset[a] - m->products.Cx[a]) / (m->root * m->root);
    semidefinite_unpack(program->order, m->products.Cx, m->square);
    const double slopes = vector_total(m->count, m->x) + m->fixed - m->x[m->count];
    m->proposal->bound = larger(program_bound(program, slopes, m->square), m->proposal->bound);
    *done = m->value - m->proposal->bound <= m->at.precision;
    return ERR_NONE;
}

/* The scan's gradient is C - push (F + the band's share), so F follows by taking that share out. */
static void split_gradient(struct margin *m)
{
    const struct program *program = m->at.program;
    const struct scan *scan = m->at.scan;
    const int order = program->order;
    const double squared = m->root * m->root;
    for (int t = 0; t < m->count; t++)
        m->x[t] = slope_at(m->triplets[t].u, m->at.width);
    m->fixed = round(scan->slopes - vector_total(m->count, m->x));
    m->problem.kkt.ops->multiply(m->problem.kkt.self, m->x, m->offset, m->products);
    semidefinite_pack(order, scan->gradient, m->offset);
    for (int a = 0; a < m->size; a++)
        m->offset[a] = m->last[a] =
            m->fixed > 0 ? m->offset[a] * squared / program->push + m->products.Cx[a] : 0;
    for (int j = 0, a = 0; j < order; a += order - j, j++) {
        const double scatter = squared * program->scatter[j] / program->push;
        if (m->fixed > 0)
            m->last[a] -= scatter;
        else
            m->offset[a] = scatter;
    }
    vector_scale(m->size, 1 / larger(m->fixed, 1), m->last);
}

static enum error_code pose(struct margin *m, const struct task *task)
{
    const struct program *program = m->at.program;
    const int order = program->order, count = m->count;
    double *q = ARENA_NEW(task->arena, double, count + 1),
           *upper = ARENA_NEW(task->arena, double, count + 1);
    m->problem = (struct ipm_problem){
        .q = q,
        .lower = ARENA_ZEROED(task->arena, double, count + 1),
        .upper = upper,
        .blocks = {.semidefinite_count = 1, .orders = &program->order, .explicit_H = true},
        .offset = m->offset};
    TRY(kkt_schur_create((struct triplet_columns){order, count, m->differences, m->last}, task,
                         &m->problem.kkt));
    for (int t = 0; t < count; t++)
        program_differences(program, m->triplets[t], m->root,
                            m->differences + 2 * (size_t)t * order);
    split_gradient(m);
    vector_fill(count, -1 / m->margin_unit, q);
    vector_fill(count, 1, upper);
    q[count] = 1 / m->margin_unit;
    upper[count] = larger(m->fixed, 1);
    return ERR_NONE;
}

static enum error_code solve(struct station at, const struct shortlist *list,
                             const struct task *task, struct proposal *proposal)
{
    struct arena *arena = task->arena;
    const int order = at.program->order, size = semidefinite_size(order), count = list->count;
    struct margin m = {
        .at = at,
        .triplets = list->triplets,
        .count = count,
        .size = size,
        .proposal = proposal,
        .value = INFINITY,
        .root = sqrt(UNIT_SHARE * larger(square_trace(order, at.B), 0.1) / order),
        .margin_unit = UNIT_SHARE * smaller(at.width, 4),
        .differences = ARENA_NEW(arena, double, 2 * (size_t)count * order),
        .last = ARENA_ZEROED(arena, double, size),
        .offset = ARENA_ZEROED(arena, double, size),
        .x = ARENA_ZEROED(arena, double, count + 1),
        .square = ARENA_NEW(arena, double, (size_t)order *order),
        .products = {ARENA_NEW(arena, double, count + 1), ARENA_NEW(arena, double, size),
                     ARENA_NEW(arena, double, count + 1)},
    };
    struct ipm *ipm = NULL;
    enum ipm_stop stop = IPM_JUDGED;
    proposal->bound = 0;
    vector_copy(order * order, at.B, proposal->B);
    TRY(pose(&m, task));
    TRY(ipm_create(&m.problem, task, &ipm));
    TRY(ipm_run_to_the_end(ipm, at.max_iterations, judge, &m, &stop));
    proposal->decrease = at.scan->value - m.value;
    proposal->iterations = ipm_iterations(ipm);
    return ERR_NONE;
}

enum error_code margin_step(struct station station, const struct shortlist *list,
                            const struct task *task, struct proposal *proposal)
{
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = solve(station, list, &in_scratch, proposal);
    arena_free(&scratch);
    return code;
}
