#include "core/qp/balance.h"

#include "core/base/simd.h"
#include "core/linalg/components.h"
#include "core/linalg/vector.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PASSES = 200 };

double nearest_power_of_two(double value)
{
    const double raised = M_SQRT2 * clamp(value, 0x1p-1020, 0x1p1020);
    uint64_t bits = 0;
    memcpy(&bits, &raised, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The roots of P's diagonal count as one row for each set of columns that C ties together. */
struct balancer {
    const struct matrix *C;
    const double *roots;
    double *column, *row; /* the scales */
    double *column_count, *row_count, *column_sum;
    int sets;
    const int *set;
    double *set_count, *set_scale;
};

VECTORISED static void count_nonzeros(const struct balancer *b)
{
    double *restrict column_count = b->column_count;
    for (int j = 0; j < b->C->cols; j++) {
        column_count[j] = b->roots[j] != 0;
        b->set_count[b->set[j]] += column_count[j];
    }
    for (int i = 0; i < b->C->rows; i++) {
        const struct row row = matrix_row(b->C, i);
        double count = row.index ? row.count : 0;
        if (row.index) {
            for (int k = 0; k < row.count; k++)
                column_count[row.index[k]]++;
        } else {
#pragma omp simd reduction(+ : count)
            for (int j = 0; j < row.count; j++) {
                const double nonzero = row.values[j] != 0 ? 1 : 0;
                column_count[j] += nonzero;
                count += nonzero;
            }
        }
        b->row_count[i] = count;
    }
}

/* Returns the scale that balances a row, and adds the scaled row to column_sum. */
INLINED double balance_row(const struct balancer *b, struct row row, double count)
{
    const double *restrict column = b->column;
    double *restrict column_sum = b->column_sum, sum = 0;
    if (row.index) {
        for (int k = 0; k < row.count; k++)
            sum += fabs(row.values[k]) * column[row.index[k]];
    } else {
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < row.count; j++)
            sum += fabs(row.values[j]) * column[j];
    }
    const double scale = sum > 0 ? count / sum : 1;
    if (row.index) {
        for (int k = 0; k < row.count; k++)
            column_sum[row.index[k]] += fabs(row.values[k]) * scale;
    } else {
#pragma omp simd
        for (int j = 0; j < row.count; j++)
            column_sum[j] += fabs(row.values[j]) * scale;
    }
    return scale;
}

static void balance_roots(const struct balancer *b)
{
    const int n = b->C->cols;
    vector_fill(larger_int(b->sets, 1), 0, b->set_scale);
    if (b->sets == 1)
        b->set_scale[0] = vector_dot(n, b->roots, b->column);
    for (int j = 0; j < n && b->sets > 1; j++)
        b->set_scale[b->set[j]] += b->roots[j] * b->column[j];
    for (int k = 0; k < larger_int(b->sets, 1); k++)
        b->set_scale[k] = b->set_scale[k] > 0 ? b->set_count[k] / b->set_scale[k] : 1;
}

/* Balances the rows and then the columns. Returns the largest factor by which a column moved. */
VECTORISED static double balance_once(const struct balancer *b)
{
    const int n = b->C->cols;
    double *column = b->column, *column_sum = b->column_sum, most = 1, least = 1;
    const double *column_count = b->column_count;
    balance_roots(b);
    for (int j = 0; j < n; j++)
        column_sum[j] = b->roots[j] * b->set_scale[b->set[j]];
    for (int i = 0; i < b->C->rows; i++)
        b->row[i] = balance_row(b, matrix_row(b->C, i), b->row_count[i]);
#pragma omp simd reduction(max : most) reduction(min : least)
    for (int j = 0; j < n; j++) {
        const double scale = column_sum[j] > 0 ? column_count[j] / column_sum[j] : column[j];
        most = larger(scale / column[j], most);
        least = smaller(scale / column[j], least);
        column[j] = clamp(scale, 1e-90, 1e90);
    }
    return larger(most, 1 / least);
}

static enum error_code find_scales(struct balancer *b, struct arena *arena)
{
    const int n = b->C->cols, m = b->C->rows;
    b->column_count = ARENA_NEW(arena, double, n);
    b->column_sum = ARENA_NEW(arena, double, n);
    b->row_count = ARENA_NEW(arena, double, m);
    b->set_count = ARENA_ZEROED(arena, double, (size_t)b->sets + 1);
    b->set_scale = ARENA_ZEROED(arena, double, (size_t)b->sets + 1);
    TRY(arena_status(arena));
    count_nonzeros(b);
    vector_fill(n, 1, b->column);
    int passes = 1;
    while (balance_once(b) > 1.4 && passes < MOST_PASSES)
        passes++;
    for (int j = 0; j < n; j++)
        b->column[j] = nearest_power_of_two(b->column[j] * b->set_scale[b->set[j]]);
    for (int i = 0; i < m; i++)
        b->row[i] = nearest_power_of_two(b->row[i] / b->set_scale[b->set[n + i]]);
    return ERR_NONE;
}

enum error_code qp_balance(const struct matrix *P, const struct matrix *C, struct arena *arena,
                           struct balance *balance)
{
    const int n = C->cols;
    const size_t activities = (size_t)n + C->rows;
    struct components components;
    *balance = (struct balance){n,
                                C->rows,
                                ARENA_NEW(arena, double, activities),
                                ARENA_NEW(arena, double, n),
                                0,
                                ARENA_NEW(arena, int, activities)};
    TRY(components_create(n, arena, &components));
    components_join(&components, C);
    components_label(&components, C, balance->part);
    double *roots = balance->curvature;
    for (int j = 0; j < n; j++)
        roots[j] = sqrt(matrix_at(P, j, j));
    struct balancer b = {C,
                         roots,
                         balance->scales,
                         balance->scales + n,
                         .sets = components.count,
                         .set = balance->part};
    TRY(find_scales(&b, arena));
    for (int j = 0; j < n; j++)
        roots[j] *= roots[j] * balance->scales[j] * balance->scales[j];
    components_join(&components, P);
    components_label(&components, C, balance->part);
    balance->parts = larger_int(components.count, 1);
    return ERR_NONE;
}

void qp_stretch(const struct matrix *C, const double *factors, struct balance *balance)
{
    for (int j = 0; j < C->cols; j++) {
        const double factor = nearest_power_of_two(factors[j]);
        balance->scales[j] *= factor;
        balance->curvature[j] *= factor * factor;
    }
    for (int i = 0; i < C->rows; i++) {
        const struct row row = matrix_row(C, i);
        double sum = 0, count = 0;
        for (int k = 0; k < row.count; k++) {
            sum += fabs(row.values[k]) * balance->scales[row_column(row, k)];
            count += row.values[k] != 0;
        }
        balance->scales[C->cols + i] = sum > 0 ? nearest_power_of_two(count / sum) : 1;
    }
}
