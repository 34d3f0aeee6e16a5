#include "core/qp/frame.h"

#include "core/linalg/product.h"
#include "core/linalg/triplets.h"
#include "core/linalg/vector.h"
#include "core/qp/balance.h"

#include <float.h>

/* A frame is worth a search if it changes some row by this factor. */
static const double NOTABLE = 16;

static struct row_pair rows_of(const struct qp_data *data, int head, int axis)
{
    return (struct row_pair){.first = matrix_row(&data->B, head),
                             .second = matrix_row(&data->B, axis)};
}

struct qp_flanks qp_find_flanks(const struct qp_data *data, struct qp_block block,
                                const double *slack, const double *x, const double *sizes)
{
    struct qp_flanks flanks = {.axis = block.size > 1};
    for (int i = 2; i < block.size; i++)
        flanks.axis = fabs(slack[i]) > fabs(slack[flanks.axis]) ? i : flanks.axis;
    const int head = block.first, axis = head + flanks.axis;
    for (int side = 0; side < 2; side++) {
        const double sign = side ? -1 : 1;
        flanks.value[side] = data->c[head] + sign * data->c[axis];
        flanks.constant[side] = fabs(flanks.value[side]);
        struct row_pair rows = rows_of(data, head, axis);
        while (row_pair_next(&rows)) {
            const double entry = rows.first_entry + sign * rows.second_entry;
            flanks.value[side] -= entry * x[rows.column];
            flanks.spread[side] += fabs(entry * sizes[rows.column]);
        }
    }
    return flanks;
}

static void frame_second_order(struct qp_flanks flanks, int size, double *factors)
{
    const double ratio =
        (flanks.constant[1] + flanks.spread[1]) / (flanks.constant[0] + flanks.spread[0]);
    vector_fill(size, 1, factors);
    if (flanks.axis && isnormal(ratio)) {
        factors[0] = nearest_power_of_two(sqrt(ratio));
        factors[flanks.axis] = 1 / factors[0];
    }
}

/* The largest entry of row i, with each column j that has a diagonal times d_j. */
static double largest_in_row(int order, const double *entries, const double *d, int i)
{
    double largest = 0;
    for (int j = 0; j < order; j++)
        if (entries[semidefinite_place(order, j, j)] > 0)
            largest = larger(entries[semidefinite_place(order, i, j)] * d[j], largest);
    return largest;
}

static double power_of_two_or_one(double value)
{
    return isnormal(value) ? nearest_power_of_two(value) : 1;
}

void qp_level_rows(int order, double *d, double *entries)
{
    double largest = 0;
    for (int j = 0; j < order; j++)
        largest = larger(entries[semidefinite_place(order, j, j)], largest);
    for (int j = 0; j < order; j++)
        d[j] = power_of_two_or_one(sqrt(largest / entries[semidefinite_place(order, j, j)]));
    for (int j = 0; j < order; j++)
        if (entries[semidefinite_place(order, j, j)] == 0)
            d[j] = power_of_two_or_one(largest / largest_in_row(order, entries, d, j));
    semidefinite_outer(order, d, entries);
}

static bool differs(int rows, const struct qp_frame *frame, const struct qp_frame *last)
{
    for (int r = 0; r < rows; r++) {
        const double ratio = frame->factors[r] / (last ? last->factors[r] : 1);
        if (ratio >= NOTABLE || ratio <= 1 / NOTABLE)
            return true;
    }
    return false;
}

struct qp_frame qp_frame_create(const struct qp_data *data, struct arena *arena)
{
    return (struct qp_frame){ARENA_NEW(arena, double, data->B.rows),
                             ARENA_ZEROED(arena, int, data->block_count),
                             ARENA_ZEROED(arena, bool, data->block_count)};
}

enum error_code qp_find_frame(const struct qp_data *data, const double *x,
                              const struct qp_frame *last, struct arena *arena,
                              const struct qp_frame **frame)
{
    const int rows = data->B.rows;
    const struct qp_frame found = qp_frame_create(data, arena);
    double *slack = ARENA_NEW(arena, double, rows), *terms = found.factors;
    double *sizes = ARENA_NEW(arena, double, data->n);
    TRY(arena_status(arena));
    for (int j = 0; j < data->n; j++)
        sizes[j] = fabs(x[j]);
    matrix_multiply(&data->B, x, slack);
    for (int r = 0; r < rows; r++) {
        slack[r] = data->c[r] - slack[r];
        terms[r] = fabs(data->c[r]);
    }
    matrix_add_magnitudes(&data->B, sizes, NULL, terms, NULL);
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        double *factors = found.factors + block.first;
        if (block.order) {
            qp_level_rows(block.order, slack + block.first, factors);
        } else {
            const struct qp_flanks flanks =
                qp_find_flanks(data, block, slack + block.first, x, sizes);
            found.axis[b] = flanks.axis;
            frame_second_order(flanks, block.size, factors);
            found.constant[b] = factors[0] != 1 && flanks.spread[factors[0] < 1] == 0;
        }
    }
    *frame = differs(rows, &found, last) ? ARENA_COPY(arena, struct qp_frame, &found, 1) : NULL;
    return arena_status(arena);
}

/* Multiplies head + axis by k, and divides head - axis by it. The map is its own transpose. */
static void boost(double k, double *head, double *axis)
{
    const double sum = k * (*head + *axis), difference = (*head - *axis) / k;
    *head = (sum + difference) / 2;
    *axis = (sum - difference) / 2;
}

static bool is_boosted(const struct qp_frame *frame, int b, int row_in_block)
{
    return frame->axis[b] && (row_in_block == 0 || row_in_block == frame->axis[b]);
}

/* Outside the frame the lesser of z0 +- z_axis is the difference of two much larger numbers, and so
 * a multiple of their last digit. Where the greater multiplies no variable it can make up for that
 * rounding, which keeps the gap to second order. Doing so now lets the multipliers of bounds be
 * found from the rounded value. */
static void round_flanks(double k, double *head, double *axis)
{
    const double sign = k > 1 ? 1 : -1, skew = larger(k * k, 1 / (k * k));
    const double greater = *head + sign * *axis, lesser = *head - sign * *axis;
    if (!isnormal(greater) || !isnormal(lesser))
        return;
    const double digit = 4 * DBL_EPSILON * nearest_power_of_two(greater);
    const double rounded = round(lesser / (digit * skew)) * digit * skew;
    if (!(fabs(rounded - lesser) < 1e-3 * lesser))
        return;
    const double mate = round(greater * (lesser / rounded) / digit) * digit;
    *head = (mate + rounded) / 2;
    *axis = sign * (mate - rounded) / 2;
}

void qp_round_for_leaving(const struct qp_data *data, const struct qp_frame *frame, double *z)
{
    for (int b = 0; b < data->block_count; b++) {
        const int first = data->blocks[b].first;
        if (frame->constant[b])
            round_flanks(frame->factors[first], z + first, z + first + frame->axis[b]);
    }
}

void qp_leave_frame(const struct qp_data *data, const struct qp_frame *frame, double *z)
{
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        const double *factors = frame->factors + block.first;
        double *own = z + block.first;
        for (int i = 0; i < block.size && block.order; i++)
            own[i] *= factors[i];
        if (frame->axis[b])
            boost(factors[0], own, own + frame->axis[b]);
    }
}

static void list_block(const struct qp_data *data, const struct qp_frame *frame, int b,
                       struct triplet_list *list)
{
    const int head = data->blocks[b].first, axis = head + frame->axis[b];
    for (int r = head; r < head + data->blocks[b].size; r++) {
        const struct row row = matrix_row(&data->B, r);
        for (int k = 0; k < row.count && !is_boosted(frame, b, r - head); k++)
            triplet_list_add(list, r, row_column(row, k), frame->factors[r] * row.values[k]);
    }
    struct row_pair rows = rows_of(data, head, axis);
    while (axis != head && row_pair_next(&rows)) {
        boost(frame->factors[head], &rows.first_entry, &rows.second_entry);
        triplet_list_add(list, head, rows.column, rows.first_entry);
        triplet_list_add(list, axis, rows.column, rows.second_entry);
    }
}

enum error_code qp_enter_frame(const struct qp_frame *frame, struct arena *arena,
                               struct qp_data *data)
{
    struct triplet_list list;
    double *c = ARENA_COPY(arena, double, data->c, data->B.rows);
    TRY(triplet_list_create(2 * matrix_stored(&data->B), arena, &list));
    for (int b = 0; b < data->block_count; b++)
        list_block(data, frame, b, &list);
    qp_leave_frame(data, frame, c); /* the map is symmetric */
    data->c = c;
    TRY(triplet_list_assemble(&list, data->B.rows, data->n, arena, &data->B));
    return matrix_compact(&data->B, arena, &data->B);
}
