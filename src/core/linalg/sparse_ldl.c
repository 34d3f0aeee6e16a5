#include "core/linalg/sparse_ldl.h"

#include "core/base/parallel.h"
#include "core/linalg/panel.h"
#include "core/linalg/vector.h"

#include <cblas.h>

/* A supernode with less work than this does not look at the clock. */
static const double POLL_FLOPS = 1e6;

enum { STRETCH = 1 << 18 }; /* values that a thread clears at a time */

struct lane {
    int *position; /* of each row of the factor in the supernode being updated */
    int *map;
    double *work;
};

struct sparse_ldl {
    const struct ldl_plan *plan;
    const struct task *task;
    const double *referred; /* see sparse_ldl_refer() */
    double *values, *least;
    struct pivots pivots;
    double *permuted, *gathered;
    struct lane *lanes;
    atomic_int *finished; /* for each supernode, the latest round in which it did */
    int round;
    bool pipelined;
    atomic_int repaired;
    atomic_bool abandoned;
};

enum error_code sparse_ldl_create(const struct ldl_plan *plan, const struct task *task,
                                  struct sparse_ldl **ldl)
{
    struct arena *arena = task->arena;
    const int n = plan->n, lanes = plan->supernode_count ? parallel_lanes(task) : 0;
    double *least = ARENA_NEW(arena, double, n);
    const struct sparse_ldl created = {
        .plan = plan,
        .task = task,
        .values = ARENA_NEW(arena, double, (size_t)plan->value_count + PANEL_OVERREAD),
        .least = least,
        .pivots = {least, ARENA_NEW(arena, double, n), ARENA_NEW(arena, double, n)},
        .permuted = ARENA_NEW(arena, double, n),
        .gathered = ARENA_NEW(arena, double, plan->tallest),
        .lanes = ARENA_NEW(arena, struct lane, lanes),
        .finished = ARENA_ZEROED(arena, atomic_int, plan->supernode_count),
    };
    *ldl = ARENA_COPY(arena, struct sparse_ldl, &created, 1);
    TRY(arena_status(arena));
    for (int lane = 0; lane < lanes; lane++)
        created.lanes[lane] =
            (struct lane){ARENA_NEW(arena, int, n), ARENA_NEW(arena, int, plan->tallest),
                          ARENA_NEW(arena, double, panel_work_size(plan->tallest, plan->widest))};
    return arena_status(arena);
}

void sparse_ldl_refer(struct sparse_ldl *ldl, const double *values)
{
    ldl->referred = values;
}

/* Expands to a switch that gives short lengths a copy of call with its loops unrolled. */
#define WITH_KNOWN_LENGTH(length, call) \
    switch (length) {                   \
    case 1:                             \
        call(1);                        \
        break;                          \
    case 2:                             \
        call(2);                        \
        break;                          \
    case 3:                             \
        call(3);                        \
        break;                          \
    case 4:                             \
        call(4);                        \
        break;                          \
    case 5:                             \
        call(5);                        \
        break;                          \
    case 6:                             \
        call(6);                        \
        break;                          \
    default:                            \
        call(length);                   \
    }

/* Subtracts the outer product of each column of a run from the slots that the plan lists. */
INLINED int eliminate_run(int length, int columns, double *column, const int *target,
                          struct pivots pivots, double *values)
{
    int repaired = 0;
    for (int j = 0; j < columns; j++, column += length + 1) {
        repaired += pivot_accept(pivots, j, column[0]);
        const double inverse = pivots.inverse[j];
        double scaled[THIN_MAX];
        for (int b = 0; b < length; b++) {
            const double entry = column[b + 1];
            column[b + 1] = scaled[b] = entry * inverse;
            for (int a = 0; a <= b; a++)
                values[*target++] -= scaled[a] * entry;
        }
    }
    return repaired;
}

VECTORISED static int eliminate_thin(const struct sparse_ldl *ldl)
{
    const struct ldl_plan *plan = ldl->plan;
    const int *target = plan->thin_target;
    double *column = ldl->values;
    int repaired = 0;
    for (int r = 0, j = 0; r < plan->run_count; r++) {
        const struct thin_run run = plan->runs[r];
#define ELIMINATE(length)                                                                       \
    repaired += eliminate_run(length, run.columns, column, target, pivots_from(ldl->pivots, j), \
                              ldl->values)
        WITH_KNOWN_LENGTH(run.length, ELIMINATE)
        j += run.columns;
        column += (size_t)run.columns * (run.length + 1);
        target += (size_t)run.columns * (run.length * (run.length + 1) / 2);
    }
    return repaired;
}

static struct panel panel_of(const struct sparse_ldl *ldl, const struct supernode *node, int offset)
{
    return (struct panel){ldl->values + node->value + offset, node->height - offset, node->width,
                          node->height};
}

static void apply_update(const struct sparse_ldl *ldl, struct supernode_update update,
                         struct panel target, const struct lane *lane)
{
    const struct supernode *node = &ldl->plan->supernodes[update.source];
    const struct panel source = panel_of(ldl, node, update.offset);
    const int *rows = ldl->plan->rows + node->row + update.offset;
    for (int i = 0; i < source.rows; i++)
        lane->map[i] = lane->position[rows[i]];
    panel_float64.update(&(struct panel_update){source, ldl->pivots.d + node->first, update.count,
                                                target, lane->map},
                         lane->work);
}

/* Left-looking: a supernode gathers its updates in the plan's order, waiting for any source that
 * another thread has yet to finish, so the factor does not depend on the number of threads. */
static void eliminate_supernode(void *context, int turn, int lane_index)
{
    struct sparse_ldl *ldl = context;
    const struct ldl_plan *plan = ldl->plan;
    const int index = ldl->pipelined ? plan->schedule[turn] : turn;
    const struct supernode *node = &plan->supernodes[index];
    const struct lane *lane = &ldl->lanes[lane_index];
    const struct panel panel = panel_of(ldl, node, 0);
    if ((double)node->height * node->height * node->width > POLL_FLOPS && task_poll(ldl->task))
        ldl->abandoned = true;
    if (!ldl->abandoned) {
        for (int i = 0; i < node->height; i++)
            lane->position[plan->rows[node->row + i]] = i;
        for (int u = node->update; u < node[1].update; u++) {
            if (ldl->pipelined)
                parallel_await(&ldl->finished[plan->updates[u].source], ldl->round);
            apply_update(ldl, plan->updates[u], panel, lane);
        }
        const int repaired =
            panel_float64.factor(panel, pivots_from(ldl->pivots, node->first), lane->work);
        if (repaired)
            ldl->repaired += repaired;
    }
    atomic_store_explicit(&ldl->finished[index], ldl->round, memory_order_release);
}

static void clear_stretch(void *context, int index, int lane)
{
    const struct sparse_ldl *ldl = context;
    const size_t first = (size_t)index * STRETCH;
    const size_t left = (size_t)ldl->plan->value_count + PANEL_OVERREAD - first;
    (void)lane;
    vector_fill(left < STRETCH ? (int)left : STRETCH, 0, ldl->values + first);
}

static void load_matrix(struct sparse_ldl *ldl, const double *diagonal, struct pivot_signs signs)
{
    const struct ldl_plan *plan = ldl->plan;
    const double least[2] = {-signs.least_negative, signs.least_positive};
    const int stretches = (int)(((size_t)plan->value_count + PANEL_OVERREAD) / STRETCH) + 1;
    parallel_for(ldl->task, stretches, plan->value_count, clear_stretch, ldl);
    for (int e = 0; e < plan->entry_count; e++)
        ldl->values[plan->entry_slot[e]] =
            ldl->referred ? ldl->referred[(int)plan->entry_value[e]] : plan->entry_value[e];
    for (int k = 0; k < plan->n; k++) {
        ldl->values[plan->diagonal_slot[k]] = diagonal[plan->order[k]];
        ldl->least[k] = least[plan->order[k] < signs.positive];
    }
}

enum error_code sparse_ldl_factor(struct sparse_ldl *ldl, const double *diagonal,
                                  struct pivot_signs signs, int *repaired)
{
    const struct ldl_plan *plan = ldl->plan;
    const double vector_operations = plan->flops / 16;
    load_matrix(ldl, diagonal, signs);
    atomic_init(&ldl->repaired, eliminate_thin(ldl));
    atomic_init(&ldl->abandoned, false);
    ldl->round++;
    ldl->pipelined = parallel_lanes(ldl->task) > 1;
    parallel_for(ldl->task, plan->supernode_count, vector_operations, eliminate_supernode, ldl);
    *repaired = ldl->repaired;
    return ldl->abandoned ? task_poll(ldl->task) : ERR_NONE;
}

INLINED void forward_run(int length, int columns, const double *column, const int *rows, double *v)
{
    for (int j = 0; j < columns; j++, column += length + 1, rows += length + 1) {
        const double known = v[rows[0]];
        for (int i = 1; i <= length; i++)
            v[rows[i]] -= column[i] * known;
    }
}

/* column and rows point past the run. The nearest row, which was solved last, is used last. */
INLINED void backward_run(int length, int columns, const double *column, const int *rows,
                          const double *inverse, double *v)
{
    for (int j = 0; j < columns; j++) {
        column -= length + 1;
        rows -= length + 1;
        double sum = v[rows[0]] * inverse[rows[0]];
        for (int i = length; i >= 1; i--)
            sum -= column[i] * v[rows[i]];
        v[rows[0]] = sum;
    }
}

/* Returns the number of values in the thin columns. */
VECTORISED static size_t forward_thin(const struct sparse_ldl *ldl, double *v)
{
    const struct ldl_plan *plan = ldl->plan;
    size_t at = 0;
    for (int r = 0; r < plan->run_count; r++) {
        const struct thin_run run = plan->runs[r];
#define FORWARD(length) forward_run(length, run.columns, ldl->values + at, plan->rows + at, v)
        WITH_KNOWN_LENGTH(run.length, FORWARD)
        at += (size_t)run.columns * (run.length + 1);
    }
    return at;
}

VECTORISED static void backward_thin(const struct sparse_ldl *ldl, size_t at, double *v)
{
    const struct ldl_plan *plan = ldl->plan;
    for (int r = plan->run_count - 1; r >= 0; r--) {
        const struct thin_run run = plan->runs[r];
#define BACKWARD(length) \
    backward_run(length, run.columns, ldl->values + at, plan->rows + at, ldl->pivots.inverse, v)
        WITH_KNOWN_LENGTH(run.length, BACKWARD)
        at -= (size_t)run.columns * (run.length + 1);
    }
}

/* A solve is bound by memory, which each core has its own path to. So the part of a large panel
 * below its top square is cut into slices, of rows going forward and of columns going backward. */
enum { SLICED_FROM = 1 << 16, SLICES = 4, WORK_PER_ENTRY = 8 };

struct slicing {
    struct panel panel;
    double *v;
};

static void forward_slice(void *context, int slice, int lane)
{
    const struct slicing *job = context;
    const struct panel p = job->panel;
    const int first = p.cols + (p.rows - p.cols) * slice / SLICES;
    const int end = p.cols + (p.rows - p.cols) * (slice + 1) / SLICES;
    (void)lane;
    cblas_dgemv(CblasColMajor, CblasNoTrans, end - first, p.cols, -1,
                (const double *)p.values + first, p.stride, job->v, 1, 1, job->v + first, 1);
}

static void backward_slice(void *context, int slice, int lane)
{
    const struct slicing *job = context;
    const struct panel p = job->panel;
    const int first = p.cols * slice / SLICES, end = p.cols * (slice + 1) / SLICES;
    (void)lane;
    cblas_dgemv(CblasColMajor, CblasTrans, p.rows - p.cols, end - first, -1,
                (const double *)p.values + (size_t)first * p.stride + p.cols, p.stride,
                job->v + p.cols, 1, 1, job->v + first, 1);
}

static void forward_panel(const struct sparse_ldl *ldl, struct panel p, double *v)
{
    const double below = (double)(p.rows - p.cols) * p.cols;
    const bool sliced = below >= SLICED_FROM;
    panel_float64.forward((struct panel){p.values, sliced ? p.cols : p.rows, p.cols, p.stride}, v);
    if (sliced)
        parallel_for(ldl->task, SLICES, WORK_PER_ENTRY * below, forward_slice,
                     &(struct slicing){p, v});
}

static void backward_panel(const struct sparse_ldl *ldl, struct panel p, double *v)
{
    const double below = (double)(p.rows - p.cols) * p.cols;
    const bool sliced = below >= SLICED_FROM;
    if (sliced)
        parallel_for(ldl->task, SLICES, WORK_PER_ENTRY * below, backward_slice,
                     &(struct slicing){p, v});
    panel_float64.backward((struct panel){p.values, sliced ? p.cols : p.rows, p.cols, p.stride}, v);
}

static void solve_supernodes(const struct sparse_ldl *ldl, double *restrict v)
{
    const struct ldl_plan *plan = ldl->plan;
    double *restrict gathered = ldl->gathered;
    for (int s = 0; s < plan->supernode_count; s++) {
        const struct supernode *node = &plan->supernodes[s];
        const int *rows = plan->rows + node->row;
        for (int i = 0; i < node->height; i++)
            gathered[i] = v[rows[i]];
        forward_panel(ldl, panel_of(ldl, node, 0), gathered);
        for (int i = 0; i < node->height; i++)
            v[rows[i]] = gathered[i];
    }
    for (int k = plan->thin; k < plan->n; k++)
        v[k] *= ldl->pivots.inverse[k];
    for (int s = plan->supernode_count - 1; s >= 0; s--) {
        const struct supernode *node = &plan->supernodes[s];
        const int *rows = plan->rows + node->row;
        for (int i = 0; i < node->height; i++)
            gathered[i] = v[rows[i]];
        backward_panel(ldl, panel_of(ldl, node, 0), gathered);
        for (int j = 0; j < node->width; j++)
            v[node->first + j] = gathered[j];
    }
}

void sparse_ldl_solve(const struct sparse_ldl *ldl, double *v)
{
    const struct ldl_plan *plan = ldl->plan;
    double *permuted = ldl->permuted;
    for (int k = 0; k < plan->n; k++)
        permuted[k] = v[plan->order[k]];
    const size_t thin_values = forward_thin(ldl, permuted);
    solve_supernodes(ldl, permuted);
    backward_thin(ldl, thin_values, permuted);
    for (int k = 0; k < plan->n; k++)
        v[plan->order[k]] = permuted[k];
}
