#include "core/svm/kernel.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { BLOCK_ROWS = 64, HIGHEST_DEGREE = 100 };

/* The relative error allowed in an rbf value, and the exponent past which it is too small to
 * matter. */
static const double RBF_ACCURACY = 1e-12;
static const double RBF_HORIZON = 50;

enum error_code kernel_check(const struct svm_kernel *kernel, const char *prefix,
                             struct error *error)
{
    const bool bad_gamma = !(kernel->gamma > 0 && isfinite(kernel->gamma));
    char pointer[sizeof error->pointer];
    (void)snprintf(pointer, sizeof pointer, "%s/%s", prefix, bad_gamma ? "gamma" : "degree");
    if (bad_gamma)
        return error_invalid(error, pointer, "gamma is %g; give a positive number.", kernel->gamma);
    if (kernel->degree < 0 || kernel->degree > HIGHEST_DEGREE)
        return error_invalid(error, pointer, "degree is %d; give a whole number from 0 to %d.",
                             kernel->degree, HIGHEST_DEGREE);
    return ERR_NONE;
}

/* to = row - centre, in full. */
static void expand_row(struct row row, int features, const double *centre, double *to)
{
    for (int a = 0; a < features; a++)
        to[a] = centre ? -centre[a] : 0;
    row_add(row, 1, to);
}

static enum error_code centre_rows(struct arena *arena, struct kernel_basis *basis)
{
    const struct matrix *rows = &basis->rows;
    double *centre = ARENA_ZEROED(arena, double, rows->cols);
    double *centred = ARENA_NEW(arena, double, (size_t)rows->rows * rows->cols);
    TRY(arena_status(arena));
    for (int i = 0; i < rows->rows; i++)
        row_add(matrix_row(rows, i), 1.0 / rows->rows, centre);
    for (int i = 0; i < rows->rows; i++)
        expand_row(matrix_row(rows, i), rows->cols, centre, centred + (size_t)i * rows->cols);
    basis->centre = centre;
    basis->product.values = centred;
    return ERR_NONE;
}

static double squared_norm(struct row row)
{
    return vector_dot(row.count, row.values, row.values);
}

enum error_code kernel_basis_create(const struct svm_kernel *kernel, const struct matrix *rows,
                                    struct arena *arena, struct kernel_basis *basis)
{
    double *norms = ARENA_NEW(arena, double, rows->rows);
    *basis = (struct kernel_basis){.kernel = *kernel, .rows = *rows, .norms = norms};
    TRY(matrix_compact(rows, arena, &basis->product));
    if (!basis->product.start && kernel->kind != SVM_POLY)
        TRY(centre_rows(arena, basis));
    const struct matrix product = basis->product;
    for (int i = 0; i < rows->rows; i++)
        norms[i] = squared_norm(matrix_row(&product, i));
    return product.start ? matrix_transpose(&product, arena, &basis->product) : ERR_NONE;
}

/* Some rows of X, and room for what is computed about them. */
struct block {
    const struct matrix *X;
    int first, count;
    double *expanded, *values;
    double norms[BLOCK_ROWS];
};

static void dense_products(const struct kernel_basis *basis, struct block *block)
{
    const int d = block->X->cols;
    for (int i = 0; i < block->count; i++) {
        double *row = block->expanded + (size_t)i * d;
        expand_row(matrix_row(block->X, block->first + i), d, basis->centre, row);
        block->norms[i] = vector_dot(d, row, row);
    }
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, basis->rows.rows, block->count, d, 1,
                basis->product.values, d, block->expanded, d, 0, block->values, basis->rows.rows);
}

static void sparse_products(const struct kernel_basis *basis, struct block *block)
{
    for (int i = 0; i < block->count; i++) {
        const struct row row = matrix_row(block->X, block->first + i);
        double *values = block->values + (size_t)i * basis->rows.rows;
        vector_fill(basis->rows.rows, 0, values);
        for (int k = 0; k < row.count; k++)
            if (row.values[k] != 0)
                row_add(matrix_row(&basis->product, row_column(row, k)), row.values[k], values);
        block->norms[i] = squared_norm(row);
    }
}

static double squared_distance(struct row x, struct row z)
{
    double sum = 0;
    for (int a = 0, b = 0; a < x.count || b < z.count;) {
        const bool in_x = b == z.count || (a < x.count && row_column(x, a) <= row_column(z, b));
        const bool in_z = a == x.count || (b < z.count && row_column(z, b) <= row_column(x, a));
        const double difference = (in_x ? x.values[a] : 0) - (in_z ? z.values[b] : 0);
        sum += difference * difference;
        a += in_x;
        b += in_z;
    }
    return sum;
}

/* |x - z|^2 = |x|^2 + |z|^2 - 2 x'z cancels for neighbours far from the centre. Those few distances
 * are taken from differences instead. */
static void rbf_from_products(const struct kernel_basis *basis, struct row x, double norm,
                              double *values)
{
    const double gamma = basis->kernel.gamma;
    for (int j = 0; j < basis->rows.rows; j++) {
        const double norms = norm + basis->norms[j];
        const double doubt = 8 * DBL_EPSILON * gamma * norms;
        double exponent = gamma * (norms - 2 * values[j]);
        if (doubt > RBF_ACCURACY && !(exponent - doubt > RBF_HORIZON))
            exponent = gamma * squared_distance(x, matrix_row(&basis->rows, j));
        values[j] = exp(-larger(0, exponent));
    }
}

static double power(double base, int degree)
{
    double result = 1;
    for (; degree > 0; degree /= 2) {
        result *= degree % 2 ? base : 1;
        base *= base;
    }
    return result;
}

static void evaluate_block(const struct kernel_basis *basis, struct block *block)
{
    const struct svm_kernel *kernel = &basis->kernel;
    if (basis->product.start)
        sparse_products(basis, block);
    else
        dense_products(basis, block);
    for (int i = 0; i < block->count; i++) {
        double *values = block->values + (size_t)i * basis->rows.rows;
        if (kernel->kind == SVM_RBF)
            rbf_from_products(basis, matrix_row(block->X, block->first + i), block->norms[i],
                              values);
        else if (kernel->kind == SVM_POLY)
            for (int j = 0; j < basis->rows.rows; j++)
                values[j] = power(kernel->gamma * values[j] + kernel->coef0, kernel->degree);
    }
}

struct scan {
    const struct kernel_basis *basis;
    const struct matrix *X;
    const struct task *task;
    kernel_consumer *consume;
    void *context;
    double *workspace;
    size_t value_count, lane_size;
    atomic_int interruption;
};

static void scan_block(void *context, int index, int lane)
{
    struct scan *scan = context;
    const enum error_code code = task_poll(scan->task);
    if (code != ERR_NONE) {
        scan->interruption = code;
        return;
    }
    struct block block = {.X = scan->X, .first = index * BLOCK_ROWS};
    block.count = smaller_int(BLOCK_ROWS, scan->X->rows - block.first);
    block.values = scan->workspace + lane * scan->lane_size;
    block.expanded = block.values + scan->value_count;
    evaluate_block(scan->basis, &block);
    scan->consume(scan->context, block.first, block.count, block.values);
}

enum error_code kernel_scan(const struct kernel_basis *basis, const struct matrix *X,
                            const struct task *task, kernel_consumer *consume, void *context)
{
    enum { WORK_PER_VALUE = 20 };
    const size_t rows = smaller_int(BLOCK_ROWS, X->rows);
    const int blocks = X->rows / BLOCK_ROWS + (X->rows % BLOCK_ROWS > 0);
    struct arena scratch = arena_child(task->arena);
    struct scan scan = {
        .basis = basis, .X = X, .task = task, .consume = consume, .context = context};
    scan.value_count = rows * basis->rows.rows;
    scan.lane_size = scan.value_count + (basis->product.start ? 0 : rows * X->cols);
    scan.workspace =
        ARENA_NEW(&scratch, double, smaller_int(blocks, parallel_lanes(task)) * scan.lane_size);
    const double work_per_row =
        (double)matrix_stored(&basis->product) + (double)WORK_PER_VALUE * basis->rows.rows;
    if (scan.workspace)
        parallel_for(task, blocks, X->rows * work_per_row, scan_block, &scan);
    arena_free(&scratch);
    return scan.workspace ? (enum error_code)scan.interruption : ERR_MEMORY;
}
