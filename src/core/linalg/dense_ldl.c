#include "core/linalg/dense_ldl.h"

#include "core/base/parallel.h"

#include <string.h>

enum { NARROWEST = 64 };

struct dense_ldl {
    const struct task *task;
    struct dense_system system;
    int width, panels;
    char *values;
    struct pivots pivots;
    double *work; /* work_size entries for each lane */
    size_t work_size;
    atomic_int finished; /* panels finish in order */
    atomic_int repaired;
};

/* Wide panels suit BLAS, but threads need several panels to share. */
static int panel_width(int order)
{
    return smaller_int(larger_int(order / 6 / 16 * 16, NARROWEST), PANEL_MAX_WIDTH);
}

/* An odd number of cache lines between columns keeps them from evicting each other. */
static int stride_for(int rows)
{
    return rows < NARROWEST ? rows : (rows + 15) / 16 * 16 | 16;
}

enum error_code dense_ldl_create(int order, const struct panel_ops *precision,
                                 const struct task *task, struct dense_ldl **ldl)
{
    struct arena *arena = task->arena;
    const int width = smaller_int(panel_width(order), order);
    const size_t entries = (size_t)order * (order + width + 64) / 2 + (size_t)width * width;
    const struct dense_ldl created = {
        .task = task,
        .values = arena_alloc(arena, entries + PANEL_OVERREAD, precision->entry_size),
        .pivots = {NULL, ARENA_NEW(arena, double, order), ARENA_NEW(arena, double, order)},
        .work_size = panel_work_size(0, width) + order,
        .work =
            ARENA_NEW(arena, double, (panel_work_size(0, width) + order) * parallel_lanes(task)),
    };
    *ldl = ARENA_COPY(arena, struct dense_ldl, &created, 1);
    return arena_status(arena);
}

static struct panel panel_at(const struct dense_ldl *ldl, int index)
{
    size_t offset = 0;
    int rows = ldl->system.order;
    for (int before = 0; before < index; before++, rows -= ldl->width)
        offset += (size_t)stride_for(rows) * ldl->width;
    return (struct panel){ldl->values + offset * ldl->system.precision->entry_size, rows,
                          smaller_int(ldl->width, rows), stride_for(rows)};
}

/* The part of a panel from a row and a column on. */
static struct panel corner(const struct dense_ldl *ldl, struct panel whole, int row, int col)
{
    const size_t offset = (row + (size_t)col * whole.stride) * ldl->system.precision->entry_size;
    return (struct panel){(char *)whole.values + offset, whole.rows - row, whole.cols - col,
                          whole.stride};
}

static void assemble(const struct dense_ldl *ldl, int first, struct panel panel, double *work)
{
    const struct dense_system *system = &ldl->system;
    for (int j = 0; j < panel.cols; j++) {
        memset(corner(ldl, panel, 0, j).values, 0, j * system->precision->entry_size);
        system->load_column(system->context, first + j, corner(ldl, panel, j, j).values, work);
    }
    for (int k = 0; k < system->B.cols && first < system->B.rows; k += ldl->width) {
        struct panel source = corner(ldl, system->B, first, k);
        source.cols = smaller_int(source.cols, ldl->width);
        const int cols = smaller_int(panel.cols, source.rows);
        system->precision->update(
            &(struct panel_update){source, system->minus_weight + k, cols, panel, NULL}, work);
    }
}

static void factor_panel(void *context, int index, int lane)
{
    struct dense_ldl *ldl = context;
    const struct panel_ops *precision = ldl->system.precision;
    const struct panel panel = panel_at(ldl, index);
    const int first = index * ldl->width;
    double *work = ldl->work + lane * ldl->work_size;
    const bool wanted =
        index == 0 || !((ldl->system.gives_up && ldl->repaired) || task_poll(ldl->task));
    if (wanted)
        assemble(ldl, first, panel, work);
    for (int before = 0; before < index; before++) {
        parallel_await(&ldl->finished, before + 1);
        const int start = before * ldl->width;
        const struct panel source = corner(ldl, panel_at(ldl, before), first - start, 0);
        if (wanted)
            precision->update(
                &(struct panel_update){source, ldl->pivots.d + start, panel.cols, panel, NULL},
                work);
    }
    if (wanted)
        ldl->repaired += precision->factor(panel, pivots_from(ldl->pivots, first), work);
    ldl->finished = index + 1;
}

enum error_code dense_ldl_factor(struct dense_ldl *ldl, const struct dense_system *system,
                                 int *repaired)
{
    const double order = system->order;
    ldl->system = *system;
    ldl->pivots.least = system->least;
    ldl->width = larger_int(smaller_int(panel_width(system->order), system->order), 1);
    ldl->panels = (system->order + ldl->width - 1) / ldl->width;
    atomic_init(&ldl->finished, 0);
    atomic_init(&ldl->repaired, 0);
    const double vector_operations = order * order * (order / 3 + system->B.cols) / 16;
    parallel_for(ldl->task, ldl->panels, vector_operations, factor_panel, ldl);
    *repaired = ldl->repaired;
    return ldl->panels > 1 ? task_poll(ldl->task) : ERR_NONE;
}

void dense_ldl_solve(const struct dense_ldl *ldl, double *v)
{
    const struct panel_ops *precision = ldl->system.precision;
    for (int index = 0; index < ldl->panels; index++)
        precision->forward(panel_at(ldl, index), v + (size_t)index * ldl->width);
    for (int i = 0; i < ldl->system.order; i++)
        v[i] *= ldl->pivots.inverse[i];
    for (int index = ldl->panels - 1; index >= 0; index--)
        precision->backward(panel_at(ldl, index), v + (size_t)index * ldl->width);
}
