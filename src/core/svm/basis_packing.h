/* Lays rows out for basis_values.h. The including file defines real. */
#include "core/base/simd.h"
#include "core/svm/basis_ops.h"

typedef real lanes __attribute__((vector_size(32), aligned(sizeof(real)), may_alias));

/* A tile holds one feature after another, each for as many points as eight registers take. */
enum { LANES = sizeof(lanes) / sizeof(real), REGISTERS = 8, TILE = REGISTERS * LANES };

/* Writes a centred row to every step-th place of to, which is zero. Returns its squared norm. */
INLINED real spread_row(struct row row, const struct samples *samples, size_t step, real *to)
{
    const double *centre = samples->centre;
    real norm = 0;
    if (!row.index && centre) {
#pragma omp simd reduction(+ : norm)
        for (int a = 0; a < row.count; a++) {
            const real value = to[a * step] = (real)(row.values[a] - centre[a]);
            norm += value * value;
        }
        return norm;
    }
    for (int a = 0; centre && a < samples->X.cols; a++)
        to[a * step] = (real)-centre[a];
    for (int k = 0; k < row.count; k++) {
        const int a = row_column(row, k);
        const real value = to[a * step] = (real)(row.values[k] - (centre ? centre[a] : 0));
        norm += centre ? 0 : value * value;
    }
    for (int a = 0; centre && a < samples->X.cols; a++)
        norm += to[a * step] * to[a * step];
    return norm;
}

VECTORISED static enum error_code pack_dense(const struct samples *samples, bool tiled,
                                             struct arena *arena, struct packed *packed)
{
    const size_t d = samples->X.cols, room = basis_padded(packed->count);
    real *values = packed->values =
        ARENA_ZEROED(arena, real, (tiled ? room : (size_t)packed->count) * d);
    real *norms = packed->norms = ARENA_ZEROED(arena, real, room);
    TRY(arena_status(arena));
    for (int p = 0; p < packed->count; p++) {
        const struct row row = matrix_row(packed->X, packed->rows[p]);
        norms[p] = tiled ? spread_row(row, samples, TILE, values + p / TILE * d * TILE + p % TILE)
                         : spread_row(row, samples, 1, values + p * d);
    }
    return ERR_NONE;
}

static enum error_code allocate_sparse(struct packed *packed, size_t lists, struct arena *arena)
{
    size_t stored = 1;
    for (int p = 0; p < packed->count; p++)
        stored += matrix_row(packed->X, packed->rows[p]).count;
    packed->start = ARENA_ZEROED(arena, int, lists + 2);
    packed->index = ARENA_NEW(arena, int, int_count(stored));
    packed->values = ARENA_NEW(arena, real, stored);
    packed->norms = ARENA_ZEROED(arena, real, basis_padded(packed->count));
    return arena_status(arena);
}

/* The nonzeros of each row, which is not centred. */
static enum error_code pack_lists(struct arena *arena, struct packed *packed)
{
    TRY(allocate_sparse(packed, packed->count, arena));
    real *values = packed->values, *norms = packed->norms;
    for (int p = 0, count = 0; p < packed->count; packed->start[++p] = count) {
        const struct row row = matrix_row(packed->X, packed->rows[p]);
        for (int k = 0; k < row.count; k++) {
            packed->index[count] = row_column(row, k);
            values[count] = (real)row.values[k];
            norms[p] += values[count] * values[count];
            count += row.values[k] != 0;
        }
    }
    return ERR_NONE;
}

static enum error_code pack_postings(struct arena *arena, struct packed *packed)
{
    TRY(allocate_sparse(packed, packed->X->cols, arena));
    real *values = packed->values, *norms = packed->norms;
    for (int p = 0; p < packed->count; p++) {
        const struct row row = matrix_row(packed->X, packed->rows[p]);
        for (int k = 0; k < row.count; k++)
            packed->start[row_column(row, k) + 2]++;
    }
    for (int a = 0; a < packed->X->cols; a++)
        packed->start[a + 2] += packed->start[a + 1];
    for (int p = 0; p < packed->count; p++) {
        const struct row row = matrix_row(packed->X, packed->rows[p]);
        for (int k = 0; k < row.count; k++) {
            const int slot = packed->start[row_column(row, k) + 1]++;
            packed->index[slot] = p;
            values[slot] = (real)row.values[k];
            norms[p] += values[slot] * values[slot];
        }
    }
    return ERR_NONE;
}

static enum error_code pack_points(const struct samples *samples, struct arena *arena,
                                   struct packed *points)
{
    return samples->layout == LAYOUT_POSTINGS
               ? pack_postings(arena, points)
               : pack_dense(samples, samples->layout != LAYOUT_ROWS, arena, points);
}

static enum error_code pack_probes(const struct samples *samples, struct arena *arena,
                                   struct packed *probes)
{
    return samples->X.start ? pack_lists(arena, probes) : pack_dense(samples, false, arena, probes);
}
