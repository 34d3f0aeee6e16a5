#include "core/qp/balance.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PASSES = 200 };

double nearest_power_of_two(double value)
{
    const double raised = M_SQRT2 * clamp(value, 0x1p-300, 0x1p300);
    uint64_t bits = 0;
    memcpy(&bits, &raised, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&value, &bits, sizeof value);
    return value;
}

struct balancer {
    const struct matrix *C;
    struct anchors anchors;
    double *column, *row; /* the scales */
    double *column_count, *row_count, *column_sum;
    double demand_count, curvature_count, cost_count;
};

VECTORISED static void count_nonzeros(struct balancer *b)
{
    const struct anchors anchors = b->anchors;
    double *restrict column_count = b->column_count;
    for (int j = 0; j < b->C->cols; j++) {
        column_count[j] = (anchors.root_curvature[j] != 0) + (anchors.cost[j] != 0);
        b->curvature_count += anchors.root_curvature[j] != 0;
        b->cost_count += anchors.cost[j] != 0;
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
        b->row_count[i] = count + (anchors.demand[i] != 0);
        b->demand_count += anchors.demand[i] != 0;
    }
}

/* The scale that balances a row which has extra beyond the matrix; adds the row to column_sum. */
INLINED double balance_row(const struct balancer *b, struct row row, double count, double extra)
{
    const double *restrict column = b->column;
    double *restrict column_sum = b->column_sum, sum = extra;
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

/* Balances the rows and then the columns. Returns the largest factor by which a column moved. */
VECTORISED static double balance_once(const struct balancer *b, double *demand_unit)
{
    const int n = b->C->cols;
    double *column = b->column, demand_sum = 0, most = 1, least = 1;
    const double *column_sum = b->column_sum, *column_count = b->column_count;
    vector_fill(n, 0, b->column_sum);
    balance_row(b, (struct row){n, b->anchors.root_curvature, NULL}, b->curvature_count, 0);
    balance_row(b, (struct row){n, b->anchors.cost, NULL}, b->cost_count, 0);
    for (int i = 0; i < b->C->rows; i++) {
        const double demand = b->anchors.demand[i];
        b->row[i] = balance_row(b, matrix_row(b->C, i), b->row_count[i], demand * *demand_unit);
        demand_sum += demand * b->row[i];
    }
#pragma omp simd reduction(max : most) reduction(min : least)
    for (int j = 0; j < n; j++) {
        const double scale = column_sum[j] > 0 ? column_count[j] / column_sum[j] : column[j];
        most = larger(scale / column[j], most);
        least = smaller(scale / column[j], least);
        column[j] = clamp(scale, 1e-90, 1e90);
    }
    if (demand_sum > 0) {
        const double unit = b->demand_count / demand_sum;
        most = *demand_unit > 0 ? larger(most, unit / *demand_unit) : INFINITY;
        *demand_unit = unit;
    }
    return larger(most, 1 / least);
}

enum error_code qp_balance(const struct matrix *C, struct anchors anchors, struct arena *arena,
                           double *scales)
{
    struct balancer b = {.C = C,
                         .anchors = anchors,
                         .column = scales,
                         .row = scales + C->cols,
                         .column_count = ARENA_NEW(arena, double, C->cols),
                         .row_count = ARENA_NEW(arena, double, C->rows),
                         .column_sum = ARENA_NEW(arena, double, C->cols)};
    TRY(arena_status(arena));
    count_nonzeros(&b);
    vector_fill(C->cols, 1, scales);
    double demand_unit = 0;
    int passes = 1;
    while (balance_once(&b, &demand_unit) > 1.4 && passes < MOST_PASSES)
        passes++;
    for (int a = 0; a < C->cols + C->rows; a++)
        scales[a] = nearest_power_of_two(scales[a]);
    return ERR_NONE;
}
