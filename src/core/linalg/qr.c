#include "core/linalg/qr.h"

#include "core/linalg/vector.h"

#include <lapacke.h>

/* dgeqrf needs one entry of work for each column, and is quickest with about this many. */
enum { WORK_PER_COLUMN = 32 };

enum error_code qr_reduce(int rows, int cols, double *M, struct arena *arena)
{
    struct arena scratch = arena_child(arena);
    double *reflectors =
        ARENA_NEW(&scratch, double, int_count((size_t)cols * (1 + WORK_PER_COLUMN)));
    TRY(arena_status(&scratch));
    (void)LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, rows, cols, M, rows, reflectors, reflectors + cols,
                              WORK_PER_COLUMN * cols); /* it fails only on wrong sizes */
    arena_free(&scratch);
    for (int j = 0; j < cols && j < rows; j++)
        vector_fill(rows - j - 1, 0, M + (size_t)j * rows + j + 1);
    return ERR_NONE;
}
