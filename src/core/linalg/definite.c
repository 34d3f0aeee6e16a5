/* Eliminating M from [M I; I 0] leaves -M^-1 in the corner. The identity fills in from its top, so
 * each step updates a window of M's own order, and the inverse takes no other kernel. */
#include "core/linalg/definite.h"

#include "core/base/parallel.h"
#include "core/linalg/vector.h"

enum { NARROW = 32, WIDE = 96, WIDE_FROM = 400 };

static const double LEAST_PIVOT = 1e-150;

struct definite {
    const struct task *task;
    int order, stride, width;
    double *values, *roots; /* roots holds D^-1/2 */
    struct pivots pivots;
    double *work; /* work_size entries for each lane */
    size_t work_size;
    int first, cols, window; /* the step under way */
};

struct definite *definite_create(int order, bool invertible, const struct task *task)
{
    struct arena *arena = task->arena;
    const int whole = invertible ? 2 * order : order;
    const int stride = whole < NARROW ? whole : (whole + 7) / 8 * 8 | 8;
    const int width = smaller_int(order < WIDE_FROM ? NARROW : WIDE, order);
    const size_t work_size = panel_work_size(0, width);
    double *least = ARENA_NEW(arena, double, order);
    const struct definite factor = {
        .task = task,
        .order = order,
        .stride = stride,
        .width = width,
        .values = ARENA_ZEROED(arena, double, (size_t)stride *whole + PANEL_OVERREAD),
        .roots = ARENA_NEW(arena, double, order),
        .pivots = {least, ARENA_NEW(arena, double, order), ARENA_NEW(arena, double, order)},
        .work = ARENA_NEW(arena, double, work_size *(order > width ? parallel_lanes(task) : 1)),
        .work_size = work_size,
    };
    if (arena_status(arena) != ERR_NONE)
        return NULL;
    vector_fill(order, LEAST_PIVOT, least);
    return ARENA_COPY(arena, struct definite, &factor, 1);
}

static struct panel part(const struct definite *f, int row, int col, int rows, int cols)
{
    return (struct panel){f->values + row + (size_t)col * f->stride, rows, cols, f->stride};
}

struct panel definite_input(const struct definite *f)
{
    return part(f, 0, 0, f->order, f->order);
}

static void update_strip(void *context, int strip, int lane)
{
    const struct definite *f = context;
    const int skipped = strip * f->width, at = f->first + f->cols + skipped;
    const int rows = f->window - skipped, cols = smaller_int(f->width, rows);
    panel_float64.update(&(struct panel_update){part(f, at, f->first, rows, f->cols),
                                                f->pivots.d + f->first, cols,
                                                part(f, at, at, rows, cols), NULL},
                         f->work + lane * f->work_size);
}

/* The kernels also write above the diagonal, so what they leave there is cleared before it grows.
 */
INLINED void prepare(const struct definite *f, bool bordered)
{
    const int k = f->order;
    for (int j = 0; j < (bordered ? 2 * k : k); j++) {
        double *column = f->values + (size_t)j * f->stride;
        for (int i = larger_int(j - f->width, 0); i < j; i++)
            column[i] = 0;
        for (int i = larger_int(j, k); bordered && i < 2 * k; i++)
            column[i] = 0;
        if (bordered && j < k)
            column[k + j] = 1;
    }
}

INLINED void take_inverse(const struct definite *f, double *restrict inverse)
{
    const size_t k = f->order;
    for (size_t j = 0; j < k; j++) {
        const double *column = f->values + (k + j) * f->stride + k;
        for (size_t i = j; i < k; i++)
            inverse[j * k + i] = inverse[i * k + j] = -column[i];
    }
}

VECTORISED bool definite_factor(struct definite *f, double *inverse)
{
    const int k = f->order;
    prepare(f, inverse != NULL);
    for (f->first = 0; f->first < k; f->first += f->cols) {
        f->cols = smaller_int(f->width, k - f->first);
        f->window = inverse ? k : k - f->first - f->cols;
        const struct panel panel = part(f, f->first, f->first, f->cols + f->window, f->cols);
        if (panel_float64.factor(panel, pivots_from(f->pivots, f->first), f->work))
            return false;
        parallel_for(f->task, (f->window + f->width - 1) / f->width,
                     (double)f->window * f->window * f->cols / 16, update_strip, f);
    }
    bool finite = true;
    for (int j = 0; j < k; j++) {
        f->roots[j] = sqrt(f->pivots.inverse[j]);
        finite &= f->roots[j] > 0;
    }
    if (inverse)
        take_inverse(f, inverse);
    return finite;
}

void definite_whiten(const struct definite *f, double *v)
{
    panel_float64.forward(definite_input(f), v);
    for (int j = 0; j < f->order; j++)
        v[j] *= f->roots[j];
}

void definite_whiten_transposed(const struct definite *f, double *v)
{
    for (int j = 0; j < f->order; j++)
        v[j] *= f->roots[j];
    panel_float64.backward(definite_input(f), v);
}
