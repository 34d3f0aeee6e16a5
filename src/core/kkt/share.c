#include "core/kkt/share.h"

#include <stdlib.h>

static int rising(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Flips the mark of each variable that has the other one, and lists it if there is a list. */
static int visit_variables(struct share *share, int mark, int *local, int *list)
{
    int count = 0;
    share->nonzeros = 0;
    for (int r = 0; r < share->B.rows; r++) {
        const struct row row = matrix_row(&share->B, r);
        for (int k = 0; k < row.count; k++) {
            const int j = row_column(row, k);
            share->nonzeros += row.values[k] != 0;
            if (local[j] == mark || row.values[k] == 0)
                continue;
            local[j] = mark;
            if (list)
                list[count] = j;
            count++;
        }
    }
    return count;
}

enum error_code share_create(struct matrix B, int *local, struct arena *arena, struct share *share)
{
    *share = (struct share){.B = B};
    share->count = visit_variables(share, 1, local, NULL);
    share->variables = ARENA_NEW(arena, int, share->count);
    TRY(arena_status(arena));
    visit_variables(share, 0, local, share->variables);
    qsort(share->variables, share->count, sizeof *share->variables, rising);
    return ERR_NONE;
}
