/* The body of struct panel_ops. The including file defines real, GEMM and PANEL_OPS. */
#include "core/linalg/panel.h"

#include <cblas.h>
#include <stdbool.h>
#include <string.h>

typedef real lanes __attribute__((vector_size(32), aligned(sizeof(real)), may_alias));

enum { LANES = sizeof(lanes) / sizeof(real), TILE_ROWS = 2 * LANES, TILE_COLS = 4 };

/* From about this many multiplications on, BLAS earns back its packing and its locks. */
static const double BLAS_THRESHOLD = 4e5;

/* packed[tile][k][j] = d[k] * source(tile * TILE_COLS + j, k) */
INLINED void pack_tiles(const struct panel_update *update, real *packed)
{
    const struct panel source = update->source;
    for (int first = 0; first < update->cols; first += TILE_COLS)
        for (int k = 0; k < source.cols; k++, packed += TILE_COLS) {
            const real *column = (const real *)source.values + (size_t)k * source.stride + first;
            const real d = (real)update->d[k];
#pragma omp simd
            for (int j = 0; j < TILE_COLS; j++)
                packed[j] = d * column[j];
        }
}

INLINED void multiply_tile(int depth, const real *source, int stride, const real *packed,
                           lanes tile[TILE_COLS][2])
{
    for (int j = 0; j < TILE_COLS; j++)
        tile[j][0] = tile[j][1] = (lanes){0};
    for (int k = 0; k < depth; k++, source += stride, packed += TILE_COLS) {
        const lanes top = *(const lanes *)source;
        const lanes bottom = *(const lanes *)(source + LANES);
        for (int j = 0; j < TILE_COLS; j++) {
            tile[j][0] += top * packed[j];
            tile[j][1] += bottom * packed[j];
        }
    }
}

INLINED int mapped(const int *map, int i)
{
    return map ? map[i] : i;
}

INLINED void subtract_tile(const struct panel_update *update, int row, int col,
                           lanes tile[TILE_COLS][2])
{
    const int *map = update->map;
    const int rows = smaller_int(TILE_ROWS, update->source.rows - row);
    const bool contiguous =
        rows == TILE_ROWS && mapped(map, row + TILE_ROWS - 1) - mapped(map, row) == TILE_ROWS - 1;
    for (int j = 0; j < TILE_COLS; j++) {
        if (col + j >= update->cols)
            break;
        real *to =
            (real *)update->target.values + (size_t)mapped(map, col + j) * update->target.stride;
        if (contiguous) {
            *(lanes *)(to + mapped(map, row)) -= tile[j][0];
            *(lanes *)(to + mapped(map, row) + LANES) -= tile[j][1];
            continue;
        }
        const lanes spilled[2] = {tile[j][0], tile[j][1]};
        for (int i = 0; i < rows; i++)
            to[mapped(map, row + i)] -= ((const real *)spilled)[i];
    }
}

VECTORISED static void update_by_tiles(const struct panel_update *update, real *packed)
{
    const struct panel_update local = *update;
    const struct panel source = local.source;
    pack_tiles(&local, packed);
    for (int row = 0; row < source.rows; row += TILE_ROWS)
        for (int col = 0; col < smaller_int(local.cols, row + TILE_ROWS); col += TILE_COLS) {
            lanes tile[TILE_COLS][2];
            multiply_tile(source.cols, (const real *)source.values + row, source.stride,
                          packed + (size_t)col * source.cols, tile);
            subtract_tile(&local, row, col, tile);
        }
}

VECTORISED static void update_by_blas(const struct panel_update *update, real *scaled)
{
    const struct panel source = update->source, target = update->target;
    const int cols = update->cols, *map = update->map;
    for (int k = 0; k < source.cols; k++) {
        const real *column = (const real *)source.values + (size_t)k * source.stride;
        const real d = (real)update->d[k];
        for (int j = 0; j < cols; j++)
            scaled[k * cols + j] = d * column[j];
    }
    const int corner = mapped(map, 0);
    if (mapped(map, source.rows - 1) - corner == source.rows - 1) {
        GEMM(CblasColMajor, CblasNoTrans, CblasTrans, source.rows, cols, source.cols, -1,
             source.values, source.stride, scaled, cols, 1,
             (real *)target.values + corner + (size_t)corner * target.stride, target.stride);
        return;
    }
    real *product = scaled + (size_t)cols * source.cols;
    GEMM(CblasColMajor, CblasNoTrans, CblasTrans, source.rows, cols, source.cols, 1, source.values,
         source.stride, scaled, cols, 0, product, source.rows);
    for (int j = 0; j < cols; j++, product += source.rows) {
        real *to = (real *)target.values + (size_t)map[j] * target.stride;
        for (int i = j; i < source.rows; i++)
            to[map[i]] -= product[i];
    }
}

static void update(const struct panel_update *update, void *work)
{
    const struct panel source = update->source;
    const bool large = (double)source.rows * update->cols * source.cols > BLAS_THRESHOLD &&
                       update->cols >= 3 * TILE_ROWS && source.cols >= 3 * TILE_ROWS;
    (large ? update_by_blas : update_by_tiles)(update, work);
}

/* Factors width <= TILE_COLS columns: the top square, then all rows below it in one pass. */
INLINED int factor_strip(int width, struct panel panel, struct pivots pivots)
{
    real *const a = panel.values;
    const size_t stride = panel.stride;
    real l[TILE_COLS][TILE_COLS] = {{0}}, inverse[TILE_COLS] = {0};
    int repaired = 0;
    for (int j = 0; j < width; j++) {
        repaired += pivot_accept(pivots, j, a[j + j * stride]);
        inverse[j] = (real)pivots.inverse[j];
        for (int i = j + 1; i < width; i++) {
            const real unscaled = a[i + j * stride];
            l[i][j] = a[i + j * stride] = unscaled * inverse[j];
            for (int k = j + 1; k <= i; k++)
                a[i + k * stride] -= unscaled * l[k][j];
        }
    }
#pragma omp simd
    for (int i = width; i < panel.rows; i++) {
        const real u0 = a[i];
        const real u1 = width > 1 ? a[i + stride] - u0 * l[1][0] : 0;
        const real u2 = width > 2 ? a[i + 2 * stride] - u0 * l[2][0] - u1 * l[2][1] : 0;
        a[i] = u0 * inverse[0];
        if (width > 1)
            a[i + stride] = u1 * inverse[1];
        if (width > 2)
            a[i + 2 * stride] = u2 * inverse[2];
        if (width > 3)
            a[i + 3 * stride] =
                (a[i + 3 * stride] - u0 * l[3][0] - u1 * l[3][1] - u2 * l[3][2]) * inverse[3];
    }
    return repaired;
}

VECTORISED static int factor_narrow(struct panel panel, struct pivots pivots)
{
    switch (panel.cols) {
    case 1:
        return factor_strip(1, panel, pivots);
    case 2:
        return factor_strip(2, panel, pivots);
    case 3:
        return factor_strip(3, panel, pivots);
    default:
        return factor_strip(TILE_COLS, panel, pivots);
    }
}

/* Recursion on the columns puts nearly all of the work into update(). */
static int factor(struct panel panel, struct pivots pivots, void *work)
{
    if (panel.cols <= TILE_COLS)
        return factor_narrow(panel, pivots);
    const int half = (panel.cols / 2 + TILE_COLS - 1) / TILE_COLS * TILE_COLS;
    real *const below = (real *)panel.values + half;
    const struct panel left = {panel.values, panel.rows, half, panel.stride};
    const struct panel right = {below + (size_t)half * panel.stride, panel.rows - half,
                                panel.cols - half, panel.stride};
    const int repaired = factor(left, pivots, work);
    const struct panel source = {below, right.rows, half, panel.stride};
    update(&(struct panel_update){source, pivots.d, right.cols, right, NULL}, work);
    return repaired + factor(right, pivots_from(pivots, half), work);
}

VECTORISED static void forward(struct panel panel, double *v)
{
    const size_t stride = panel.stride;
    const real *a = panel.values;
    int j = 0;
    for (; j + 4 <= panel.cols; j += 4, a += 4 * stride) {
        const real *b = a + stride, *c = b + stride, *d = c + stride;
        const double va = v[j];
        const double vb = v[j + 1] -= a[j + 1] * va;
        const double vc = v[j + 2] -= a[j + 2] * va + b[j + 2] * vb;
        const double vd = v[j + 3] -= a[j + 3] * va + b[j + 3] * vb + c[j + 3] * vc;
#pragma omp simd
        for (int i = j + 4; i < panel.rows; i++)
            v[i] -= a[i] * va + b[i] * vb + c[i] * vc + d[i] * vd;
    }
    for (; j < panel.cols; j++, a += stride) {
        const double va = v[j];
#pragma omp simd
        for (int i = j + 1; i < panel.rows; i++)
            v[i] -= a[i] * va;
    }
}

VECTORISED static void backward(struct panel panel, double *v)
{
    const size_t stride = panel.stride;
    int j = panel.cols;
    while (j % 4) {
        const real *a = (const real *)panel.values + --j * stride;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = j + 1; i < panel.rows; i++)
            sum += a[i] * v[i];
        v[j] -= sum;
    }
    for (j -= 4; j >= 0; j -= 4) {
        const real *a = (const real *)panel.values + j * stride;
        const real *b = a + stride, *c = b + stride, *d = c + stride;
        double sa = 0, sb = 0, sc = 0, sd = 0;
#pragma omp simd reduction(+ : sa, sb, sc, sd)
        for (int i = j + 4; i < panel.rows; i++) {
            sa += a[i] * v[i];
            sb += b[i] * v[i];
            sc += c[i] * v[i];
            sd += d[i] * v[i];
        }
        const double vd = v[j + 3] -= sd;
        const double vc = v[j + 2] -= sc + c[j + 3] * vd;
        const double vb = v[j + 1] -= sb + b[j + 3] * vd + b[j + 2] * vc;
        v[j] -= sa + a[j + 3] * vd + a[j + 2] * vc + a[j + 1] * vb;
    }
}

VECTORISED static void store(int count, const double *from, const int *pick, void *to)
{
    real *entries = to;
    if (pick) {
        for (int i = 0; i < count; i++)
            entries[i] = (real)from[pick[i]];
        return;
    }
#pragma omp simd
    for (int i = 0; i < count; i++)
        entries[i] = (real)from[i];
}

const struct panel_ops PANEL_OPS = {sizeof(real), update, factor, forward, backward, store};
