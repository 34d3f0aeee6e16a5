#include "core/linalg/components.h"

#include <string.h>

enum error_code components_create(int columns, struct arena *arena, struct components *components)
{
    *components = (struct components){columns, columns, ARENA_NEW(arena, int, columns)};
    TRY(arena_status(arena));
    for (int j = 0; j < columns; j++)
        components->parent[j] = j;
    return ERR_NONE;
}

static int root_of(int *parent, int j)
{
    while (parent[j] != j)
        j = parent[j] = parent[parent[j]];
    return j;
}

/* The lower root wins, so a parent never comes after its child. */
void components_join(struct components *components, const struct matrix *M)
{
    int *parent = components->parent;
    for (int i = 0; i < M->rows && components->count > 1; i++) {
        const struct row row = matrix_row(M, i);
        for (int k = 0, root = -1; k < row.count; k++) {
            if (row.values[k] == 0)
                continue;
            const int other = root_of(parent, row_column(row, k));
            root = root < 0 ? other : root;
            const int lower = other < root ? other : root;
            components->count -= other != root;
            root = parent[root] = parent[other] = lower;
        }
    }
}

void components_label(struct components *components, const struct matrix *M, int *label)
{
    const int n = components->columns;
    if (components->count <= 1) {
        memset(label, 0, ((size_t)n + M->rows) * sizeof *label);
        return;
    }
    for (int j = 0, next = 0; j < n; j++)
        label[j] = components->parent[j] == j ? next++ : label[components->parent[j]];
    for (int i = 0; i < M->rows; i++) {
        const struct row row = matrix_row(M, i);
        int k = 0;
        while (k < row.count && row.values[k] == 0)
            k++;
        label[n + i] = k < row.count ? label[row_column(row, k)] : 0;
    }
}
