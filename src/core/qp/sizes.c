/* x is at least what the limits demand, and otherwise what the objective asks for, as far as the
 * limits allow. Too large a guess costs a few iterations, but too small a one can stall them. Real
 * data has specks of rounding for zero and huge numbers for "no limit", and neither may count. */
#include "core/qp/sizes.h"

#include "core/base/simd.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const double SPECK = 1e-12; /* of the largest limit */
static const double HUGE_BESIDE_DEMAND = 1e6, HUGE_BESIDE_TYPICAL = 30;

struct tally {
    double demands, squared_demands; /* distances from zero to the allowed range */
    double largest;
    double costs, curvatures;
    int variables, with_cost, with_curvature;
    double typical_room; /* the geometric mean of the limits beyond zero */
    int64_t exponents;
    int rooms;
};

/* Two for each activity: how far it may go above and below zero, or zero if it has no such limit.
 */
static void find_rooms(const struct balance *balance, struct qp_limits limits, bool with_bounds,
                       struct tally *tallies, double *room)
{
    for (int a = 0; a < balance->n + balance->m; a++, room += 2) {
        struct tally *tally = &tallies[balance->part[a]];
        const double scale = a < balance->n ? 1 / balance->scales[a] : balance->scales[a];
        const double lower = limits.lower[a] * scale, upper = limits.upper[a] * scale;
        const double demand = fabs(clamp(0, lower, upper));
        const bool counted = lower < upper && (with_bounds || a >= balance->n);
        room[0] = upper < INFINITY && counted ? larger(upper, 0) : 0;
        room[1] = lower > -INFINITY && counted ? larger(-lower, 0) : 0;
        tally->demands += demand;
        tally->squared_demands += demand * demand;
        tally->largest = larger(larger(room[0], room[1]), larger(demand, tally->largest));
    }
}

/* A second call leaves out what is huge beside the first call's mean. */
static void average_rooms(const struct balance *balance, const double *room, struct tally *tallies)
{
    for (size_t k = 0; k < 2 * ((size_t)balance->n + balance->m); k++) {
        if (room[k] == 0)
            continue;
        struct tally *tally = &tallies[balance->part[k / 2]];
        uint64_t bits = 0;
        memcpy(&bits, &room[k], sizeof bits);
        if (room[k] > SPECK * tally->largest &&
            room[k] < HUGE_BESIDE_TYPICAL * tally->typical_room) {
            tally->exponents += (int64_t)(bits >> 52);
            tally->rooms++;
        }
    }
    for (struct tally *tally = tallies; tally < tallies + balance->parts; tally++) {
        tally->typical_room =
            tally->rooms ? exp2((double)tally->exponents / tally->rooms - 1022.5) : INFINITY;
        tally->exponents = tally->rooms = 0;
    }
}

static void tally_objective(const struct balance *balance, const double *q, struct tally *tallies)
{
    for (int j = 0; j < balance->n; j++) {
        struct tally *tally = &tallies[balance->part[j]];
        tally->costs += fabs(q[j]) * balance->scales[j];
        tally->curvatures += balance->curvature[j];
        tally->with_cost += q[j] != 0;
        tally->with_curvature += balance->curvature[j] > 0;
        tally->variables++;
    }
}

static struct part_size size_from(const struct tally *tally)
{
    const double demand = tally->demands > 0 ? tally->squared_demands / tally->demands : 0;
    const double cost = tally->costs / larger(tally->with_cost, 1);
    const double curvature = tally->curvatures / larger(tally->with_curvature, 1);
    const double asked = cost > 0 && curvature > 0 ? cost / curvature : INFINITY;
    const bool held_back = tally->with_curvature == tally->variables;
    const bool roomy =
        demand > SPECK * tally->largest && tally->typical_room > HUGE_BESIDE_DEMAND * demand;
    const double allowed = roomy ? INFINITY : tally->typical_room;
    double x =
        held_back || (allowed == INFINITY && demand == 0) ? smaller(allowed, asked) : allowed;
    x = x < INFINITY ? larger(x, demand * 0.5) : demand > 0 ? demand * 0.5 : 1;
    const double gradient = cost + curvature * x;
    return (struct part_size){nearest_power_of_two(x),
                              nearest_power_of_two(gradient > 0 ? gradient : 1)};
}

static void tally_parts(const struct balance *balance, struct qp_limits limits, bool with_bounds,
                        double *room, struct tally *tallies)
{
    for (int part = 0; part < balance->parts; part++)
        tallies[part] = (struct tally){.typical_room = INFINITY};
    find_rooms(balance, limits, with_bounds, tallies, room);
    average_rooms(balance, room, tallies);
    average_rooms(balance, room, tallies);
    tally_objective(balance, limits.q, tallies);
}

/* No finish makes up for too large a guess on a curved cone. So there, bounds that are huge beside
 * what the rows suggest are taken for "no limit". */
static void discount_bounds(const struct balance *balance, struct qp_limits limits, double *room,
                            struct tally *tallies, struct part_size *sizes)
{
    tally_parts(balance, limits, false, room, tallies);
    for (int part = 0; part < balance->parts; part++) {
        const struct part_size by_rows = size_from(&tallies[part]);
        const bool telling = tallies[part].demands > 0 || tallies[part].typical_room < INFINITY;
        if (telling && sizes[part].x > HUGE_BESIDE_TYPICAL * by_rows.x)
            sizes[part] = by_rows;
    }
}

enum error_code qp_find_sizes(const struct balance *balance, struct qp_limits limits,
                              struct arena *arena, struct part_size **sizes)
{
    struct tally *tallies = ARENA_NEW(arena, struct tally, balance->parts);
    double *room = ARENA_NEW(arena, double, 2 * ((size_t)balance->n + balance->m));
    *sizes = ARENA_NEW(arena, struct part_size, balance->parts);
    TRY(arena_status(arena));
    tally_parts(balance, limits, true, room, tallies);
    for (int part = 0; part < balance->parts; part++)
        (*sizes)[part] = size_from(&tallies[part]);
    if (limits.curved)
        discount_bounds(balance, limits, room, tallies, *sizes);
    return ERR_NONE;
}
