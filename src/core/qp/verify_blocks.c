#include "core/qp/verify_blocks.h"

#include "core/linalg/product.h"
#include "core/linalg/vector.h"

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

/* A block can come ever closer to its cone without a point in it, but only far out. So a point that
 * is far must be inside by more than rounding. */
static void judge_block(const struct qp_verifier *v, struct qp_block block, const double *slack,
                        const double *allowance, const double *z, struct block_verdict *verdict)
{
    const double absolute = v->options.absolute_tolerance;
    const struct leeway strict = {1, v->far ? -4 * ROUNDING : rounding_in(block), NULL};
    if (membership_holds(v->membership, block, slack, strict))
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

struct block_verdict qp_judge_blocks(const struct qp_verifier *v, const double *activity,
                                     const double *z)
{
    const struct qp_data *data = v->data;
    const int linear = qp_linear_rows(data);
    const double absolute = v->options.absolute_tolerance;
    double *allowance = v->row_allowance + linear;
    struct block_verdict verdict = {0};
    for (int r = 0; r < data->B.rows; r++) {
        v->slack[r] = data->c[r] - activity[linear + r];
        allowance[r] =
            absolute > 0 ? absolute : allowance[r] + v->options.tolerance * fabs(data->c[r]);
    }
    for (int b = 0; b < data->block_count; b++) {
        const int first = data->blocks[b].first;
        judge_block(v, data->blocks[b], v->slack + first, allowance + first,
                    z ? z + linear + first : NULL, &verdict);
    }
    return verdict;
}

double qp_ray_shortfall(const struct qp_verifier *v, const double *ray)
{
    const struct qp_data *data = v->data;
    double *terms = v->y_blur, worst = 0;
    if (data->block_count == 0)
        return 0;
    for (int j = 0; j < data->n; j++)
        v->scratch[j] = fabs(ray[j]);
    vector_fill(data->B.rows, 0, terms);
    matrix_add_magnitudes(&data->B, v->scratch, NULL, terms, NULL);
    matrix_multiply(&data->B, ray, v->slack);
    vector_scale(data->B.rows, -1, v->slack);
    for (int b = 0; b < data->block_count; b++) {
        const struct qp_block block = data->blocks[b];
        const double *slack = v->slack + block.first;
        if (!membership_holds(v->membership, block, slack, (struct leeway){1, 0, NULL}))
            worst = larger(membership_shortfall(v->membership, block, slack) /
                               vector_largest(block.size, terms + block.first),
                           worst);
    }
    return worst;
}
