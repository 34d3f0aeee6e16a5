/* With F_j the matrix of variable j, entry (i, j) of the share is <F_i, S^-1 F_j Z>. After
 * Fujisawa, Kojima and Nakata (1997), the variables are sorted by falling number of nonzeros, and
 * the image S^-1 F_j Z is wanted only at the positions that F_j and the sparser matrices use. It is
 *
 *     the sum over the nonzero columns c of F_j of (S^-1 F_j e_c)(Z e_c)',
 *
 * whose terms are summed at each position, or all at once by BLAS, whichever costs less. */
#include "core/kkt/share.h"

#include "core/base/parallel.h"
#include "core/linalg/square.h"
#include "core/linalg/vector.h"

#include <math.h>
#include <stdlib.h>

/* So many images lie interleaved, and each pass over the entries serves them all. */
enum { BATCH = 8 };

/* The diagonal grows by this share of its terms, so that rounding leaves the complement definite.
 */
static const double DAMPING = 1e-14;

/* Rough nanoseconds. */
static const double PER_TERM = 1.2, PER_BLAS_TERM = 0.05, PER_BLAS_ENTRY = 0.3, PER_BLAS_CALL = 150;

struct position {
    int a, b;
};

/* F_j is the sum of weight (e_a e_b' + e_b e_a') over its entries. */
struct semidefinite_share {
    int order;
    int *start, *position; /* the entries of each variable, as in a sparse matrix */
    double *weight;
    struct position *positions; /* those of the later variables first */
    int *wanted;                /* for each variable: how many positions it and later ones use */
    double work;
};

struct tally {
    int variable, nonzeros;
};

static int densest_first(const void *a, const void *b)
{
    const struct tally *x = a, *y = b;
    return x->nonzeros != y->nonzeros ? y->nonzeros - x->nonzeros : x->variable - y->variable;
}

/* Leaves in local where each variable's entries start. */
static void sort_variables(struct share *share, struct tally *tallies, int *local, int *start)
{
    for (int r = 0; r < share->B.rows; r++) {
        const struct row row = matrix_row(&share->B, r);
        for (int k = 0; k < row.count; k++)
            local[row_column(row, k)] += row.values[k] != 0;
    }
    for (int j = 0; j < share->count; j++)
        tallies[j] = (struct tally){share->variables[j], local[share->variables[j]]};
    qsort(tallies, share->count, sizeof *tallies, densest_first);
    start[0] = 0;
    for (int j = 0; j < share->count; j++) {
        share->variables[j] = tallies[j].variable;
        local[tallies[j].variable] = start[j];
        start[j + 1] = start[j] + tallies[j].nonzeros;
    }
}

/* Positions are at first the numbers of B's rows, and places says what those stand for. */
static void list_entries(const struct share *share, int *local, struct position *places,
                         struct semidefinite_share *own)
{
    for (int b = 0, r = 0; b < own->order; b++)
        for (int a = b; a < own->order; a++, r++) {
            const struct row row = matrix_row(&share->B, r);
            places[r] = (struct position){a, b};
            for (int k = 0; k < row.count; k++) {
                if (row.values[k] == 0)
                    continue;
                const int e = local[row_column(row, k)]++;
                own->position[e] = r;
                own->weight[e] = row.values[k] * (a == b ? 0.5 : M_SQRT1_2);
            }
        }
    for (int j = 0; j < share->count; j++)
        local[share->variables[j]] = 0;
}

/* number holds one more than each row's position, and starts as zeros. */
static void number_positions(int count, const struct position *places, int *number,
                             struct semidefinite_share *own)
{
    for (int j = count - 1, used = 0; j >= 0; j--) {
        for (int e = own->start[j]; e < own->start[j + 1]; e++) {
            const int r = own->position[e];
            if (!number[r]) {
                own->positions[used] = places[r];
                number[r] = ++used;
            }
            own->position[e] = number[r] - 1;
        }
        own->wanted[j] = used;
        own->work += used + (own->start[count] - own->start[j]) / (double)BATCH +
                     (own->start[j + 1] - own->start[j]) * (double)own->order / 4;
    }
}

enum error_code semidefinite_share_create(struct share *share, int order, int *local,
                                          struct arena *arena,
                                          const struct semidefinite_share **out)
{
    const size_t rows = share->B.rows, count = share->count;
    const size_t entries = int_count(share->nonzeros);
    struct semidefinite_share own = {
        .order = order,
        .start = ARENA_NEW(arena, int, count + 1),
        .position = ARENA_NEW(arena, int, entries),
        .weight = ARENA_NEW(arena, double, entries),
        .positions = ARENA_NEW(arena, struct position, entries < rows ? entries : rows),
        .wanted = ARENA_ZEROED(arena, int, count + 1),
    };
    struct tally *tallies = ARENA_NEW(arena, struct tally, count);
    struct position *places = ARENA_NEW(arena, struct position, rows);
    int *number = ARENA_ZEROED(arena, int, rows);
    TRY(arena_status(arena));
    sort_variables(share, tallies, local, own.start);
    list_entries(share, local, places, &own);
    number_positions(share->count, places, number, &own);
    *out = ARENA_COPY(arena, struct semidefinite_share, &own, 1);
    return arena_status(arena);
}

/* What one lane works in. */
struct bench {
    double *images;
    double *left, *right, *whole; /* S^-1 F_j and Z on the nonzero columns, and their product */
    int *column_of;               /* among those, for each column of F_j; -1 if it is zero */
};

size_t semidefinite_share_work(const struct semidefinite_share *own)
{
    return (size_t)BATCH * own->wanted[0] + (3 * (size_t)own->order + 1) * own->order;
}

static struct bench bench_at(const struct semidefinite_share *own, double *work)
{
    const size_t entries = (size_t)own->order * own->order;
    double *left = work + (size_t)BATCH * own->wanted[0];
    return (struct bench){work, left, left + entries, left + 2 * entries,
                          (int *)(left + 3 * entries)};
}

struct assembly {
    struct share share;
    const struct semidefinite_share *own;
    const double *Z, *inverse_S;
    const struct task *task;
    double *work, *values;
};

/* Adds weight S^-1 e_a to column b of S^-1 F_j. Returns the number of nonzero columns. */
INLINED int add_term(const struct assembly *job, struct bench bench, int a, int b, double weight,
                     int rank)
{
    const size_t k = job->own->order;
    const double *restrict from = job->inverse_S + a * k, *restrict Z = job->Z + b * k;
    const bool fresh = bench.column_of[b] < 0;
    const size_t at = k * (fresh ? bench.column_of[b] = rank : bench.column_of[b]);
    double *restrict left = bench.left + at, *restrict right = bench.right + at;
    if (fresh) {
        for (size_t i = 0; i < k; i++) {
            left[i] = weight * from[i];
            right[i] = Z[i];
        }
    } else {
        for (size_t i = 0; i < k; i++)
            left[i] += weight * from[i];
    }
    return rank + fresh;
}

INLINED int gather_sparse(const struct assembly *job, struct bench bench, int j)
{
    const struct semidefinite_share *own = job->own;
    int rank = 0;
    for (int c = 0; c < own->order; c++)
        bench.column_of[c] = -1;
    for (int e = own->start[j]; e < own->start[j + 1]; e++) {
        const struct position p = own->positions[own->position[e]];
        rank = add_term(job, bench, p.a, p.b, own->weight[e] * (p.a == p.b ? 2 : 1), rank);
        if (p.a != p.b)
            rank = add_term(job, bench, p.b, p.a, own->weight[e], rank);
    }
    return rank;
}

INLINED int gather_dense(const struct assembly *job, struct bench bench, int j)
{
    const struct semidefinite_share *own = job->own;
    const size_t k = own->order;
    vector_fill(own->order * own->order, 0, bench.whole);
    for (int e = own->start[j]; e < own->start[j + 1]; e++) {
        const struct position p = own->positions[own->position[e]];
        bench.whole[p.b * k + p.a] = own->weight[e];
        bench.whole[p.a * k + p.b] += own->weight[e];
    }
    square_product(own->order, own->order, job->inverse_S, bench.whole, NULL, bench.left);
    vector_copy(own->order * own->order, job->Z, bench.right);
    return own->order;
}

INLINED void sum_terms(const struct semidefinite_share *own, struct bench bench, int rank,
                       int wanted, double *restrict image)
{
    const size_t k = own->order;
    for (size_t at = 0; at < (size_t)wanted; at++) {
        const struct position p = own->positions[at];
        double sum = 0;
        for (size_t c = 0; c < rank * k; c += k)
            sum += bench.left[c + p.a] * bench.right[c + p.b] +
                   bench.left[c + p.b] * bench.right[c + p.a];
        image[at * BATCH] = sum;
    }
}

/* Sets every BATCH-th entry of image to U_ab + U_ba, where U = S^-1 F_j Z. */
INLINED void find_image(const struct assembly *job, struct bench bench, int j, double *image)
{
    const struct semidefinite_share *own = job->own;
    const size_t k = own->order;
    const int wanted = own->wanted[j];
    const bool dense = 8.0 * (own->start[j + 1] - own->start[j]) > (double)(k * k) && k > 4;
    const int rank = dense ? gather_dense(job, bench, j) : gather_sparse(job, bench, j);
    const double by_blas =
        PER_BLAS_CALL + (double)(k * k) * (PER_BLAS_ENTRY + PER_BLAS_TERM * rank);
    if (rank == 1) {
        sum_terms(own, bench, 1, wanted, image);
    } else if (rank == 2) {
        sum_terms(own, bench, 2, wanted, image);
    } else if (PER_TERM * (rank - 1) * wanted < by_blas) {
        sum_terms(own, bench, rank, wanted, image);
    } else {
        square_product(own->order, rank, bench.left, bench.right, NULL, bench.whole);
        for (size_t at = 0; at < (size_t)wanted; at++) {
            const struct position p = own->positions[at];
            image[at * BATCH] = bench.whole[p.b * k + p.a] + bench.whole[p.a * k + p.b];
        }
    }
}

typedef double half_batch __attribute__((vector_size(BATCH * 4), aligned(8), may_alias));

/* sums = the products of F_i with the images, in two chains to hide the latency. */
INLINED void multiply_images(const struct semidefinite_share *own, int i, const double *images,
                             double sums[BATCH])
{
    const half_batch *image = (const half_batch *)images;
    half_batch even[2] = {{0}, {0}}, odd[2] = {{0}, {0}};
    int e = own->start[i];
    for (; e + 1 < own->start[i + 1]; e += 2)
        for (size_t half = 0; half < 2; half++) {
            even[half] += own->weight[e] * image[2 * (size_t)own->position[e] + half];
            odd[half] += own->weight[e + 1] * image[2 * (size_t)own->position[e + 1] + half];
        }
    for (size_t half = 0; half < 2; half++) {
        if (e < own->start[i + 1])
            even[half] += own->weight[e] * image[2 * (size_t)own->position[e] + half];
        ((half_batch *)sums)[half] = even[half] + odd[half];
    }
}

/* About the size of the terms that are summed in entry (j, j), which may be far above the entry. */
INLINED double size_of_terms(const struct assembly *job, int j)
{
    const struct semidefinite_share *own = job->own;
    const size_t along_diagonal = own->order + 1;
    double size = 0;
    for (int e = own->start[j]; e < own->start[j + 1]; e++) {
        const struct position p = own->positions[own->position[e]];
        const size_t a = p.a * along_diagonal, b = p.b * along_diagonal;
        size += own->weight[e] * own->weight[e] *
                (job->inverse_S[a] * job->Z[b] + job->inverse_S[b] * job->Z[a]);
    }
    return size;
}

VECTORISED static void add_batch(void *context, int batch, int lane)
{
    const struct assembly job = *(const struct assembly *)context;
    const struct semidefinite_share *own = job.own;
    const struct bench bench = bench_at(own, job.work + lane * semidefinite_share_work(own));
    const int first = batch * BATCH, width = smaller_int(BATCH, job.share.count - first);
    if (job.task && task_poll(job.task))
        return;
    for (int t = 0; t < width; t++)
        find_image(&job, bench, first + t, bench.images + t);
    for (int i = first; i < job.share.count; i++) {
        double sums[BATCH];
        multiply_images(own, i, bench.images, sums);
        if (i < first + BATCH)
            sums[i - first] += DAMPING * (0.1 * sums[i - first] + size_of_terms(&job, i));
        for (int t = 0; t < smaller_int(width, i - first + 1); t++)
            job.values[share_place(&job.share, i, first + t)] += sums[t];
    }
}

enum error_code semidefinite_share_add(const struct share *share,
                                       const struct semidefinite_share *own, const struct hkm *cone,
                                       const struct task *task, double *work, double *values)
{
    const bool lengthy = own->work > 1e6;
    struct assembly job = {*share, own,   hkm_Z(cone), hkm_inverse_S(cone), lengthy ? task : NULL,
                           work,   values};
    parallel_for(task, (share->count + BATCH - 1) / BATCH, own->work, add_batch, &job);
    return lengthy ? task_poll(task) : ERR_NONE;
}
