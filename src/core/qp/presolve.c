#include "core/qp/presolve.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <string.h>

enum { MOST_SWEEPS = 12 };

/* Limits this close, as a share of the terms behind them, are one limit. */
static const double ROUNDING = 2e-15;

/* The directions in which some row stands in a variable's way. */
enum { BLOCKED_DOWN = 1, BLOCKED_UP = 2 };

struct sweep {
    const struct qp_data *data;
    struct presolve *out;
    unsigned char *blocked, *in_blocks; /* the second is what the blocks alone do */
    int reductions;
};

/* Narrows the limits of activity a by those of a row that is factor times it. Limits that cross
 * meet at the older one, so that lb and ub always hold. */
static void narrow(struct presolve *p, int a, double lower, double upper, double factor,
                   double size, int source)
{
    /* Adding zero keeps -0 out of the answer. */
    const double low = (factor > 0 ? lower : upper) / factor + 0;
    const double high = (factor > 0 ? upper : lower) / factor + 0;
    const double noise = ROUNDING * size / fabs(factor);
    p->clashed |= low > p->upper[a] + noise || high < p->lower[a] - noise;
    if (low > p->lower[a]) {
        p->lower[a] = low >= p->upper[a] - noise ? p->upper[a] : low;
        p->lower_source[a] = source;
    }
    if (high < p->upper[a]) {
        p->upper[a] = high <= p->lower[a] + noise ? p->lower[a] : high;
        p->upper_source[a] = source;
    }
}

static double finite_size(double value)
{
    return isinf(value) ? 0 : fabs(value);
}

static void read_limits(const struct qp_data *data, struct twins twins, struct presolve *p)
{
    const int n = data->n;
    vector_copy(n, data->lb, p->lower);
    for (int j = 0; j < n; j++) {
        p->clashed |= data->lb[j] > data->ub[j];
        p->upper[j] = larger(data->ub[j], data->lb[j]);
    }
    for (int r = 0; r < qp_linear_rows(data); r++) {
        const double lower = qp_row_lower(data, r), upper = qp_row_upper(data, r);
        if (twins.leader[r] != r) {
            narrow(p, n + twins.leader[r], lower, upper, twins.factor[r], finite_size(upper), r);
            continue;
        }
        p->lower[n + r] = lower;
        p->upper[n + r] = upper;
        p->lower_source[n + r] = p->upper_source[n + r] = r;
        p->kept.rows[p->kept.m++] = r;
    }
}

/* What the variables' limits allow a row's activity to be. */
struct reach {
    int open, last; /* the entries on variables that are not fixed, and the last of them */
    double fixed, fixed_size;
    double least, most; /* of the open entries' sum */
    double least_size, most_size;
};

static struct reach reach_of(const struct presolve *p, struct row row)
{
    struct reach reach = {0};
    for (int k = 0; k < row.count; k++) {
        const int j = row_column(row, k);
        const double entry = row.values[k], low = entry * p->lower[j], high = entry * p->upper[j];
        if (entry == 0)
            continue;
        if (p->lower[j] == p->upper[j]) {
            reach.fixed += low;
            reach.fixed_size += fabs(low);
            continue;
        }
        reach.open++;
        reach.last = k;
        reach.least += smaller(low, high);
        reach.most += larger(low, high);
        reach.least_size += fabs(smaller(low, high));
        reach.most_size += fabs(larger(low, high));
        if (reach.open > 1 && reach.least == -INFINITY && reach.most == INFINITY)
            break;
    }
    return reach;
}

/* The row holds only with every variable at the limit that takes its activity one way. */
static void force(struct sweep *sweep, int r, struct row row, bool to_upper)
{
    struct presolve *p = sweep->out;
    for (int k = 0; k < row.count; k++) {
        const int j = row_column(row, k);
        if (row.values[k] == 0 || p->lower[j] == p->upper[j])
            continue;
        p->lower[j] = p->upper[j] = (row.values[k] > 0) == to_upper ? p->lower[j] : p->upper[j];
        p->forced_by[j] = r;
    }
    p->removals[p->removal_count++] =
        (struct removal){.row = r, .kind = to_upper ? FORCES_TO_UPPER : FORCES_TO_LOWER};
}

/* Removes a row that is empty, a bound, never binding or forcing. False if it has to stay. */
static bool remove_row(struct sweep *sweep, int r)
{
    struct presolve *p = sweep->out;
    const struct row row = qp_row(sweep->data, r);
    const struct reach reach = reach_of(p, row);
    const int a = sweep->data->n + r;
    const double lower = p->lower[a] - reach.fixed, upper = p->upper[a] - reach.fixed;
    if (lower <= reach.least && reach.most <= upper)
        return true;
    if (reach.open == 1) {
        const int j = row_column(row, reach.last);
        const double size = reach.fixed_size + smaller(fabs(lower), fabs(upper));
        narrow(p, j, lower, upper, row.values[reach.last], size, r);
        p->removals[p->removal_count++] =
            (struct removal){r, BOUNDS_VARIABLE, j, row.values[reach.last]};
        return true;
    }
    const double above = reach.least - upper, below = lower - reach.most;
    const bool at_upper = above > below;
    const double excess = at_upper ? above : below;
    const double noise =
        ROUNDING * (reach.fixed_size + (at_upper ? reach.least_size : reach.most_size));
    if (excess == -INFINITY || excess < -noise)
        return false;
    p->clashed |= excess > noise;
    force(sweep, r, row, at_upper);
    return true;
}

static void note_blocking(const struct sweep *sweep, int r)
{
    const struct row row = qp_row(sweep->data, r);
    const int a = sweep->data->n + r;
    const bool has_lower = !isinf(sweep->out->lower[a]), has_upper = !isinf(sweep->out->upper[a]);
    const unsigned char by_sign[3] = {has_lower * BLOCKED_UP | has_upper * BLOCKED_DOWN, 0,
                                      has_lower * BLOCKED_DOWN | has_upper * BLOCKED_UP};
    for (int k = 0; k < row.count; k++)
        sweep->blocked[row_column(row, k)] |=
            by_sign[1 + (row.values[k] > 0) - (row.values[k] < 0)];
}

static void note_blocks(const struct sweep *sweep)
{
    for (int r = 0; r < sweep->data->B.rows; r++) {
        const struct row row = matrix_row(&sweep->data->B, r);
        for (int k = 0; k < row.count; k++)
            sweep->in_blocks[row_column(row, k)] |=
                row.values[k] != 0 ? BLOCKED_DOWN | BLOCKED_UP : 0;
    }
}

/* A variable that P couples to no other goes to the minimum of its own term, if no row stands in
 * the way from any side on which it could otherwise lie. */
static void settle_variable(struct sweep *sweep, int j)
{
    struct presolve *p = sweep->out;
    const struct row own = matrix_row(&sweep->data->P, j);
    const int blocked = sweep->blocked[j];
    if (own.count > 1 || blocked == (BLOCKED_DOWN | BLOCKED_UP) || p->lower[j] == p->upper[j])
        return;
    const double q = sweep->data->q[j], curvature = own.count ? own.values[0] : 0;
    const double pull = q != 0 ? -q : blocked == BLOCKED_UP ? -1 : blocked == BLOCKED_DOWN ? 1 : 0;
    const double wanted = curvature > 0 ? 0 - q / curvature : pull != 0 ? pull * INFINITY : 0;
    const double value = clamp(wanted, p->lower[j], p->upper[j]);
    if (((blocked & BLOCKED_DOWN) && value < p->upper[j]) ||
        ((blocked & BLOCKED_UP) && value > p->lower[j]))
        return;
    if (isinf(value))
        return;
    p->lower[j] = p->upper[j] = value;
    sweep->reductions++;
}

static void sweep_once(struct sweep *sweep)
{
    const struct qp_data *data = sweep->data;
    struct remainder *kept = &sweep->out->kept;
    const int before = kept->m;
    kept->m = 0;
    for (int i = 0; i < before; i++)
        if (!remove_row(sweep, kept->rows[i]))
            kept->rows[kept->m++] = kept->rows[i];
    sweep->reductions = before - kept->m;
    if (!data->P.start && data->n > 1)
        return;
    memcpy(sweep->blocked, sweep->in_blocks, data->n);
    for (int i = 0; i < kept->m; i++)
        note_blocking(sweep, kept->rows[i]);
    for (int j = 0; j < data->n; j++)
        settle_variable(sweep, j);
}

static int *nobody(struct arena *arena, size_t count)
{
    int *sources = ARENA_NEW(arena, int, count);
    return sources ? memset(sources, -1, count * sizeof *sources) : NULL;
}

enum error_code qp_presolve(const struct qp_data *data, struct twins twins, struct arena *arena,
                            struct presolve *presolve)
{
    const size_t activities = (size_t)data->n + qp_linear_rows(data);
    *presolve = (struct presolve){
        .kept = {0, 0, ARENA_NEW(arena, int, data->n), ARENA_NEW(arena, int, qp_linear_rows(data))},
        .lower = ARENA_NEW(arena, double, activities),
        .upper = ARENA_NEW(arena, double, activities),
        .lower_source = nobody(arena, activities),
        .upper_source = nobody(arena, activities),
        .forced_by = nobody(arena, data->n),
        .removals = ARENA_NEW(arena, struct removal, qp_linear_rows(data)),
    };
    struct sweep sweep = {data, presolve, ARENA_NEW(arena, unsigned char, data->n),
                          ARENA_ZEROED(arena, unsigned char, data->n), 1};
    TRY(arena_status(arena));
    read_limits(data, twins, presolve);
    note_blocks(&sweep);
    for (int done = 0; done < MOST_SWEEPS && sweep.reductions > 0; done++)
        sweep_once(&sweep);
    for (int j = 0; j < data->n; j++)
        if (presolve->lower[j] < presolve->upper[j])
            presolve->kept.variables[presolve->kept.n++] = j;
    return ERR_NONE;
}
