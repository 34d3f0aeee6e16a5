#include "core/qp/verify_blocks.h"

#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/qp/frame.h"

/* The share of a diagonal that a factorisation's rounding may hide, for each row of the block. */
static const double ROUNDING = 2e-16;

static double rounding_in(struct qp_block block)
{
    return ROUNDING * (block.order + 4);
}

void qp_count_block_multipliers(const struct qp_data *data, double *z)
{
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        double *column = z + qp_linear_rows(data) + block.first;
        if (!block.order)
            vector_fill(block.size, column[0], column);
        for (int length = block.order; length > 0; column += length--) {
            const double *diagonal = column + length;
            for (int i = 1; i < length; diagonal += length - i, i++)
                column[i] = 2 * sqrt(fabs(*column * *diagonal));
        }
    }
}

bool qp_block_multipliers_hold(const struct qp_verifier *v, const double *z)
{
    for (int b = 0; b < v->data->block_count; b++) {
        const struct qp_block block = v->data->blocks[b];
        if (!membership_holds(v->membership, block, z + qp_linear_rows(v->data) + block.first,
                              (struct leeway){0.5, rounding_in(block), NULL}))
            return false;
    }
    return true;
}

/* The sum of the entries on the diagonal, or the first, each times its weight if there are any. */
static double trace(struct qp_block block, const double *entries, const double *weights)
{
    double sum = 0;
    for (int j = 0, p = 0; j < larger_int(block.order, 1); p += block.order - j, j++)
        sum += entries[p] * (weights ? weights[p] : 1);
    return sum;
}

/* Whether one row of a second-order cone nearly equals the first, as in (a + b, a - b, w) when a
 * and b are far apart. The lesser is then lost in the rounding and the allowance of the greater, so
 * the cone is also judged as 4ab >= |w|^2. */
static bool is_lopsided(struct qp_block block, const double *slack)
{
    return !block.order && vector_largest(block.size - 1, slack + 1) > 0.9 * slack[0];
}

/* How far the lesser flank falls short once each has gained its room, as a multiple of that room;
 * zero if it does not. allowance, for the other rows, may be NULL. */
static double flank_excess(struct qp_flanks flanks, double share, double spread_share,
                           struct qp_block block, const double *slack, const double *allowance)
{
    double squares = 0, raised[2], room[2];
    for (int i = 1; i < block.size; i++) {
        const double moved = larger(fabs(slack[i]) - (allowance ? allowance[i] : 0), 0);
        squares += i == flanks.axis ? 0 : moved * moved;
    }
    for (int side = 0; side < 2; side++) {
        room[side] = share * flanks.constant[side] + spread_share * flanks.spread[side];
        raised[side] = flanks.value[side] + room[side];
    }
    if (raised[0] >= 0 && raised[1] >= 0 && raised[0] * raised[1] >= squares)
        return 0;
    const int low = raised[1] < raised[0];
    const double needed = squares > 0 ? squares / larger(raised[!low], 0) : 0;
    const double excess = (needed - flanks.value[low]) / room[low];
    return excess > 2 ? excess : 2;
}

static double judge_flanks(const struct qp_verifier *v, struct qp_block block, const double *x,
                           const double *allowance)
{
    const double *slack = v->slack + block.first;
    if (v->options.absolute_tolerance > 0 || !is_lopsided(block, slack))
        return 0;
    return flank_excess(qp_find_flanks(v->data, block, slack, x, v->x_blur), v->options.tolerance,
                        1, block, slack, allowance);
}

static bool is_well_inside(const struct qp_verifier *v, struct qp_block block, const double *x)
{
    const double *slack = v->slack + block.first, share = -4 * ROUNDING;
    if (is_lopsided(block, slack))
        return flank_excess(qp_find_flanks(v->data, block, slack, x, x), share, share, block, slack,
                            NULL) == 0;
    return membership_holds(v->membership, block, slack, (struct leeway){1, share, NULL});
}

/* A block can come ever closer to its cone without a point in it, but only far out. So a point that
 * is far must be inside by more than rounding. */
static void judge_block(const struct qp_verifier *v, struct qp_block block, const double *x,
                        const double *allowance, const double *z, struct block_verdict *verdict)
{
    const double absolute = v->options.absolute_tolerance;
    const double *slack = v->slack + block.first;
    const struct leeway rounding = {1, rounding_in(block), NULL};
    verdict->excess = larger(judge_flanks(v, block, x, allowance), verdict->excess);
    if (v->far ? is_well_inside(v, block, x)
               : membership_holds(v->membership, block, slack, rounding))
        return;
    const double shortfall = membership_shortfall(v->membership, block, slack);
    const bool passes =
        absolute > 0
            ? shortfall <= absolute
            : !v->far && membership_holds(v->membership, block, slack,
                                          (struct leeway){1, rounding_in(block), allowance});
    const double ratio = shortfall / vector_largest(block.size, allowance);
    verdict->excess = larger(passes ? smaller(ratio, 1) : larger(ratio, 2), verdict->excess);
    verdict->violation = larger(shortfall, verdict->violation);
    if (z)
        verdict->cost += 2 * smaller(shortfall * trace(block, z, NULL),
                                     block.order ? trace(block, z, allowance) : INFINITY);
}

/* Units give room to a row whose terms all vanish. One with a constant has terms of its own, so
 * however large the units are, it gets no more than the root of the tolerance of those. */
static double relative_allowance(const struct qp_verifier *v, int r, const double *x, double blur)
{
    const double constant = fabs(v->data->c[r]), tolerance = v->options.tolerance;
    const double allowed = blur + tolerance * constant, share = sqrt(tolerance);
    if (constant == 0 || allowed <= share * constant)
        return allowed;
    const struct row row = matrix_row(&v->data->B, r);
    double terms = constant;
    for (int k = 0; k < row.count; k++)
        terms += fabs(row.values[k] * x[row_column(row, k)]);
    return smaller(allowed, share * terms);
}

struct block_verdict qp_judge_blocks(const struct qp_verifier *v, const double *x,
                                     const double *activity, const double *z)
{
    const struct qp_data *data = v->data;
    const int linear = qp_linear_rows(data);
    const double absolute = v->options.absolute_tolerance;
    double *allowance = v->row_allowance + linear;
    struct block_verdict verdict = {0};
    for (int r = 0; r < data->B.rows; r++) {
        v->slack[r] = data->c[r] - activity[linear + r];
        allowance[r] = absolute > 0 ? absolute : relative_allowance(v, r, x, allowance[r]);
    }
    for (int b = 0; b < data->block_count; b++) {
        const int first = data->blocks[b].first;
        judge_block(v, data->blocks[b], x, allowance + first, z ? z + linear + first : NULL,
                    &verdict);
    }
    return verdict;
}

/* terms = |B| sizes */
static void find_terms(const struct qp_data *data, const double *sizes, double *terms)
{
    vector_fill(data->B.rows, 0, terms);
    matrix_add_magnitudes(&data->B, sizes, NULL, terms, NULL);
}

/* A large diagonal entry must not excuse a small one, so they are first raised to one size. */
double qp_ray_shortfall(const struct qp_verifier *v, const double *x_units, const double *ray)
{
    const struct qp_data *data = v->data;
    double *terms = v->y_blur, *factors = v->row_allowance, worst = 0;
    if (data->block_count == 0)
        return 0;
    find_terms(data, x_units, factors);
    for (int b = 0; b < data->block_count; b++)
        qp_level_rows(data->blocks[b].order, terms, factors + data->blocks[b].first);
    for (int j = 0; j < data->n; j++)
        v->scratch[j] = fabs(ray[j]);
    find_terms(data, v->scratch, terms);
    matrix_multiply(&data->B, ray, v->slack);
    vector_scale(data->B.rows, -1, v->slack);
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        const double *slack = v->slack + block.first;
        for (int r = block.first; r < block.first + block.size && block.order; r++) {
            v->slack[r] *= factors[r];
            terms[r] *= factors[r];
        }
        if (!membership_holds(v->membership, block, slack, (struct leeway){1, 0, NULL}))
            worst = larger(membership_shortfall(v->membership, block, slack) /
                               vector_largest(block.size, terms + block.first),
                           worst);
    }
    return worst;
}
