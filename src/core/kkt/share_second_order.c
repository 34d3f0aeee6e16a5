/* H^-1 is a multiple of the identity but for two directions. So with h the first row of B, and
 * t = B1'u from the others, the share is
 *
 *     across (B1'B1 - t t') + along (h + t)(h + t)' / 2 + against (h - t)(h - t)' / 2,
 *
 * and the one costly product, B1'B1, serves every iteration. */
#include "core/kkt/share.h"

#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <cblas.h>

/* Rows at least this long, with a quarter of the variables, go through BLAS in chunks. */
enum { LONG_ROW = 16, CHUNK = 256 };

static void spread_row(struct row row, const int *local, int count, double *to)
{
    vector_fill(count, 0, to);
    for (int k = 0; k < row.count; k++)
        if (row.values[k] != 0)
            to[local[row_column(row, k)]] = row.values[k];
}

static void add_short_row(struct row row, const int *local, size_t count, double *gram)
{
    for (int a = 0; a < row.count; a++)
        for (int b = a; b < row.count && row.values[a] != 0; b++)
            if (row.values[b] != 0)
                gram[local[row_column(row, a)] * count + local[row_column(row, b)]] +=
                    row.values[a] * row.values[b];
}

static enum error_code add_rows(const struct share *share, const int *local,
                                const struct task *task, double *gram)
{
    const int count = share->count, rows = share->B.rows;
    const bool chunked = count >= LONG_ROW;
    double *chunk =
        ARENA_NEW(task->arena, double, chunked ? (size_t)smaller_int(rows, CHUNK) * count : 0);
    TRY(arena_status(task->arena));
    for (int r = 1, held = 0; r < rows; r++) {
        const struct row row = matrix_row(&share->B, r);
        if (chunked && 4 * row.count >= count)
            spread_row(row, local, count, chunk + (size_t)held++ * count);
        else
            add_short_row(row, local, count, gram);
        if (held == CHUNK || (held > 0 && r == rows - 1)) {
            cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, count, held, 1, chunk, count, 1,
                        gram, count);
            held = 0;
            TRY(task_poll(task));
        }
    }
    return ERR_NONE;
}

enum error_code second_order_share_create(const struct share *share, bool with_gram, int *local,
                                          const struct task *task, struct second_order_share *out)
{
    const size_t count = share->count;
    out->head = ARENA_NEW(task->arena, double, count);
    out->gram = with_gram ? ARENA_ZEROED(task->arena, double, count *count) : NULL;
    TRY(arena_status(task->arena));
    for (int i = 0; i < share->count; i++)
        local[share->variables[i]] = i;
    spread_row(matrix_row(&share->B, 0), local, share->count, out->head);
    const enum error_code code = with_gram ? add_rows(share, local, task, out->gram) : ERR_NONE;
    for (int i = 0; i < share->count; i++)
        local[share->variables[i]] = 0;
    return code;
}

void second_order_share_tail(const struct share *share, const double *u, double *work, double *tail)
{
    const struct matrix B1 = matrix_rows(&share->B, 1, share->B.rows - 1);
    for (int i = 0; i < share->count; i++)
        work[share->variables[i]] = 0;
    matrix_add_transposed(&B1, u + 1, work);
    for (int i = 0; i < share->count; i++)
        tail[i] = work[share->variables[i]];
}

VECTORISED void second_order_share_add(const struct share *share, struct second_order_share own,
                                       const double *tail, struct spectral_factors weights,
                                       double *values)
{
    const struct share s = *share;
    for (int j = 0; j < s.count; j++) {
        const double *gram = own.gram + (size_t)j * s.count, *head = own.head;
        const double along = weights.along * (head[j] + tail[j]) / 2;
        const double against = weights.against * (head[j] - tail[j]) / 2;
        const size_t dense_row = (size_t)s.variables[j] * s.B.cols;
        for (int i = j; i < s.count; i++) {
            const double entry = weights.across * (gram[i] - tail[i] * tail[j]) +
                                 along * (head[i] + tail[i]) + against * (head[i] - tail[i]);
            values[s.slots ? share_place(&s, i, j) : dense_row + s.variables[i]] += entry;
        }
    }
}
