#include "core/linalg/matrix.h"

#include "core/base/simd.h"

#include <limits.h>
#include <string.h>

/* Counts keys into start[0 .. buckets + 1] so that start[key + 1]++ hands out each bucket's slots
 * and leaves start[key] at the bucket's beginning. start must be zero on entry. */
static void open_buckets(int count, const int *keys, int buckets, int *start)
{
    for (int k = 0; k < count; k++)
        start[keys[k] + 2]++;
    for (int key = 0; key < buckets; key++)
        start[key + 2] += start[key + 1];
}

struct sparse_storage {
    int *start;
    int *index;
    double *values;
};

static enum error_code sparse_allocate(int rows, int cols, size_t count, struct arena *arena,
                                       struct sparse_storage *storage, struct matrix *out)
{
    storage->start = ARENA_ZEROED(arena, int, (size_t)rows + 2);
    storage->index = ARENA_NEW(arena, int, count + 1);
    storage->values = ARENA_NEW(arena, double, count + 1);
    *out = (struct matrix){rows, cols, storage->values, storage->start, storage->index};
    return arena_status(arena);
}

static enum error_code sparse_transpose(struct matrix M, struct arena *arena,
                                        struct sparse_storage *to, struct matrix *out)
{
    TRY(sparse_allocate(M.cols, M.rows, matrix_stored(&M), arena, to, out));
    open_buckets(M.start[M.rows], M.index, M.cols, to->start);
    for (int i = 0; i < M.rows; i++)
        for (int k = M.start[i]; k < M.start[i + 1]; k++) {
            const int slot = to->start[M.index[k] + 1]++;
            to->index[slot] = i;
            to->values[slot] = M.values[k];
        }
    return ERR_NONE;
}

static void sum_duplicates(int rows, struct sparse_storage M)
{
    int kept = 0;
    for (int i = 0, k = 0; i < rows; i++) {
        const int first = kept;
        for (; k < M.start[i + 1]; k++) {
            if (kept > first && M.index[kept - 1] == M.index[k]) {
                M.values[kept - 1] += M.values[k];
            } else {
                M.index[kept] = M.index[k];
                M.values[kept++] = M.values[k];
            }
        }
        M.start[i] = first;
    }
    M.start[rows] = kept;
}

/* Two bucket sorts: by column, then stably by row. */
static enum error_code sort_triplets(int rows, int cols, struct triplets entries,
                                     struct arena *scratch, struct arena *arena, struct matrix *out)
{
    struct sparse_storage storage;
    struct matrix by_column;
    TRY(sparse_allocate(cols, rows, entries.count, scratch, &storage, &by_column));
    open_buckets(entries.count, entries.cols, cols, storage.start);
    for (int k = 0; k < entries.count; k++) {
        const int slot = storage.start[entries.cols[k] + 1]++;
        storage.index[slot] = entries.rows[k];
        storage.values[slot] = entries.values[k];
    }
    TRY(sparse_transpose(by_column, arena, &storage, out));
    sum_duplicates(rows, storage);
    return ERR_NONE;
}

enum error_code matrix_from_triplets(int rows, int cols, struct triplets entries,
                                     struct arena *arena, struct matrix *out)
{
    struct arena scratch = arena_child(arena);
    const enum error_code code = sort_triplets(rows, cols, entries, &scratch, arena, out);
    arena_free(&scratch);
    return code;
}

struct matrix matrix_of_zeros(int rows, int cols, struct arena *arena)
{
    const int *zeros = ARENA_ZEROED(arena, int, (size_t)rows + 1);
    return (struct matrix){rows, cols, ARENA_NEW(arena, double, 0), zeros, zeros};
}

enum error_code matrix_transpose(const struct matrix *M, struct arena *arena, struct matrix *out)
{
    struct sparse_storage storage;
    if (M->start)
        return sparse_transpose(*M, arena, &storage, out);
    double *values = ARENA_NEW(arena, double, matrix_stored(M));
    TRY(arena_status(arena));
    for (int i = 0; i < M->rows; i++)
        for (int j = 0; j < M->cols; j++)
            values[(size_t)j * M->rows + i] = M->values[(size_t)i * M->cols + j];
    *out = (struct matrix){.rows = M->cols, .cols = M->rows, .values = values};
    return ERR_NONE;
}

enum error_code matrix_to_dense(const struct matrix *M, struct arena *arena, struct matrix *out)
{
    if (!M->start) {
        *out = *M;
        return ERR_NONE;
    }
    double *values = ARENA_ZEROED(arena, double, (size_t)M->rows * M->cols);
    TRY(arena_status(arena));
    for (int i = 0; i < M->rows; i++)
        for (int k = M->start[i]; k < M->start[i + 1]; k++)
            values[(size_t)i * M->cols + M->index[k]] = M->values[k];
    *out = (struct matrix){.rows = M->rows, .cols = M->cols, .values = values};
    return ERR_NONE;
}

enum { BLOCK = 64 };

VECTORISED static size_t count_nonzeros(size_t count, const double *values)
{
    size_t nonzeros = 0;
    for (size_t k = 0; k < count; k++)
        nonzeros += values[k] != 0;
    return nonzeros;
}

/* Counts nonzeros until there are more than enough, and notes which blocks of entries have any. */
static size_t survey(const struct matrix *M, double enough, bool *occupied)
{
    const size_t stored = matrix_stored(M);
    size_t nonzeros = 0;
    for (size_t at = 0; at < stored && (double)nonzeros <= enough; at += BLOCK) {
        const size_t found =
            count_nonzeros(stored - at < BLOCK ? stored - at : BLOCK, M->values + at);
        occupied[at / BLOCK] = found > 0;
        nonzeros += found;
    }
    return nonzeros;
}

static void drop_zeros(const struct matrix *M, const bool *occupied, struct sparse_storage to)
{
    int kept = 0;
    for (int i = 0; i < M->rows; i++) {
        const struct row row = matrix_row(M, i);
        const size_t offset = row.values - M->values;
        for (int k = 0; k < row.count;) {
            const int end = smaller_int(row.count, k + BLOCK - (int)((offset + k) % BLOCK));
            for (k = occupied[(offset + k) / BLOCK] ? k : end; k < end; k++) {
                to.index[kept] = row_column(row, k);
                to.values[kept] = row.values[k];
                kept += row.values[k] != 0;
            }
        }
        to.start[i + 1] = kept;
    }
}

enum error_code matrix_compact(const struct matrix *M, struct arena *arena, struct matrix *out)
{
    const struct matrix source = *M;
    const double enough = smaller(MATRIX_DENSE_SHARE * M->rows * M->cols, INT_MAX - BLOCK);
    bool *occupied = ARENA_NEW(arena, bool, matrix_stored(M) / BLOCK + 1);
    TRY(arena_status(arena));
    const size_t nonzeros = survey(M, enough, occupied);
    if ((double)nonzeros > enough)
        return matrix_to_dense(&source, arena, out);
    *out = source;
    if (source.start && nonzeros == matrix_stored(&source))
        return ERR_NONE;
    struct sparse_storage storage;
    TRY(sparse_allocate(source.rows, source.cols, nonzeros, arena, &storage, out));
    drop_zeros(&source, occupied, storage);
    return ERR_NONE;
}

bool row_pair_next(struct row_pair *rows)
{
    const struct row a = rows->first, b = rows->second;
    const int in_a = rows->in_first < a.count ? row_column(a, rows->in_first) : INT_MAX;
    const int in_b = rows->in_second < b.count ? row_column(b, rows->in_second) : INT_MAX;
    rows->column = in_a < in_b ? in_a : in_b;
    if (rows->column == INT_MAX)
        return false;
    rows->first_entry = in_a == rows->column ? a.values[rows->in_first++] : 0;
    rows->second_entry = in_b == rows->column ? b.values[rows->in_second++] : 0;
    return true;
}

int row_find(struct row row, int j)
{
    if (!row.index)
        return j;
    int low = 0;
    int high = row.count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (row.index[middle] < j)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double matrix_at(const struct matrix *M, int i, int j)
{
    const struct row row = matrix_row(M, i);
    const int k = row_find(row, j);
    return k < row.count && row_column(row, k) == j ? row.values[k] : 0;
}
