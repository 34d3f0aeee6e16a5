#include "core/qp/twins.h"

#include "core/linalg/product.h"

#include <stdint.h>
#include <string.h>

/* A twin that is missed costs only speed, so the search gives up on crowded slots. */
enum { MOST_PROBES = 8 };

struct slot {
    uint32_t signature;
    int row_plus_one;
};

static int first_nonzero(struct row row)
{
    int k = 0;
    while (k < row.count && row.values[k] == 0)
        k++;
    return k;
}

/* The same for all multiples of a row, but for rare roundings. */
static uint32_t signature_of(struct row row, double first, const double *weights)
{
    const float ratio = (float)(row_dot(row, weights) / first);
    uint32_t bits = 0;
    memcpy(&bits, &ratio, sizeof bits);
    return bits;
}

/* The factor that takes leader to row, to rounding; zero if there is none. */
static double factor_between(struct row leader, struct row row)
{
    const int first = first_nonzero(leader);
    if (leader.count != row.count)
        return 0;
    const double factor = row.values[first] / leader.values[first];
    for (int k = 0; k < row.count; k++)
        if (row_column(row, k) != row_column(leader, k) ||
            !(fabs(row.values[k] - factor * leader.values[k]) <= 1e-15 * fabs(row.values[k])))
            return 0;
    return factor;
}

static void file_row(const struct qp_data *data, int r, uint32_t signature, struct slot *table,
                     uint32_t mask, struct twins twins)
{
    const uint32_t home = (uint32_t)(signature * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        struct slot *slot = &table[(home + probe) & mask];
        if (!slot->row_plus_one) {
            *slot = (struct slot){signature, r + 1};
            return;
        }
        const int leader = slot->row_plus_one - 1;
        const double factor = slot->signature == signature
                                  ? factor_between(qp_row(data, leader), qp_row(data, r))
                                  : 0;
        if (factor != 0) {
            twins.leader[r] = leader;
            twins.factor[r] = factor;
            return;
        }
    }
}

enum error_code qp_find_twins(const struct qp_data *data, struct arena *arena, struct twins *twins)
{
    size_t slots = 2;
    while (slots < 2 * (size_t)qp_linear_rows(data))
        slots *= 2;
    *twins = (struct twins){ARENA_NEW(arena, int, qp_linear_rows(data)),
                            ARENA_NEW(arena, double, qp_linear_rows(data))};
    struct slot *table = ARENA_ZEROED(arena, struct slot, slots);
    double *weights = ARENA_NEW(arena, double, data->n);
    TRY(arena_status(arena));
    for (uint32_t j = 0, state = 1; j < (uint32_t)data->n; j++) {
        state = state * 1664525 + 1013904223;
        weights[j] = 1 + 0x1p-32 * state;
    }
    for (int r = 0; r < qp_linear_rows(data); r++) {
        const struct row row = qp_row(data, r);
        const int first = first_nonzero(row);
        twins->leader[r] = r;
        twins->factor[r] = 1;
        if (first + 1 < row.count)
            file_row(data, r, signature_of(row, row.values[first], weights), table,
                     (uint32_t)(slots - 1), *twins);
    }
    return ERR_NONE;
}
