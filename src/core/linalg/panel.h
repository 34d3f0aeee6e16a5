/* The dense kernels of LDL', in either precision. Vectors and pivots are always double. */
#pragma once

#include "core/linalg/pivot.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    PANEL_MAX_WIDTH = 192,
    PANEL_OVERREAD = 16, /* kernels may read, but never use, this many entries past a panel */
};

/* Columns of a lower trapezoid: entry (i, j) is values[i + j * stride]. */
struct panel {
    void *values;
    int rows, cols, stride;
};

/* The lower triangle of target -= source D source', for the first cols columns of that product.
 * With a map, row or column i of the product goes to map[i] of the target; the map rises. */
struct panel_update {
    struct panel source;
    const double *d;
    int cols;
    struct panel target;
    const int *map;
};

struct panel_ops {
    size_t entry_size;
    void (*update)(const struct panel_update *update, void *work);
    /* Overwrites the panel with L. Returns the number of pivots repaired. */
    int (*factor)(struct panel panel, struct pivots pivots, void *work);
    /* The panel's share of v = L^-1 v and of v = L'^-1 v; v has an entry for each of its rows. */
    void (*forward)(struct panel panel, double *v);
    void (*backward)(struct panel panel, double *v);
    /* to[i] = from[pick[i]], or from[i] if pick is NULL. */
    void (*store)(int count, const double *from, const int *pick, void *to);
};

extern const struct panel_ops panel_float64, panel_float32;

/* Moves on to float64. False if it was there already. */
static inline bool panel_sharpen(const struct panel_ops **precision)
{
    const bool coarse = *precision != &panel_float64;
    *precision = &panel_float64;
    return coarse;
}

/* The entries of work that update() and factor() need, for panels up to this size. */
static inline size_t panel_work_size(int rows, int cols)
{
    return (size_t)(rows + cols + 4) * (cols + 4);
}
