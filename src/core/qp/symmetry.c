#include "core/qp/symmetry.h"

#include "core/base/simd.h"
#include "core/linalg/triplets.h"

#include <math.h>
#include <stdio.h>

/* Mirror images may differ in the sixth digit, or by float32 rounding of the sums behind them. */
static const double PRINTING = 1e-5, SUMMING = 1e-7;

enum { TILE = 16 };

static bool dense_is_symmetric(const struct matrix *P)
{
    const size_t n = P->rows;
    bool differs = false;
    for (size_t top = 0; top < n && !differs; top += TILE) {
        const size_t bottom = top + TILE < n ? top + TILE : n;
        for (size_t j = top; j < n; j++)
            for (size_t i = top; i < bottom; i++)
                differs |= P->values[i * n + j] != P->values[j * n + i];
    }
    return !differs;
}

/* Rows in order meet each row's mirror images in order, so a cursor for each row finds them. */
static bool sparse_is_symmetric(const struct matrix *P, int *cursor)
{
    for (int i = 0; i < P->rows; i++)
        for (int k = P->start[i]; k < P->start[i + 1]; k++) {
            const int j = P->index[k], mirror = cursor[j]++;
            if (mirror >= P->start[j + 1] || P->index[mirror] != i ||
                P->values[mirror] != P->values[k])
                return false;
        }
    return true;
}

static bool has_one_triangle(const struct matrix *P)
{
    bool lower = false, upper = false;
    for (int i = 0; i < P->rows; i++) {
        const struct row row = matrix_row(P, i);
        for (int k = 0; k < row.count; k++) {
            lower |= row.values[k] != 0 && row_column(row, k) < i;
            upper |= row.values[k] != 0 && row_column(row, k) > i;
        }
    }
    return lower != upper;
}

static enum error_code refuse(const struct matrix *P, enum qp_triangle triangle, int i, int j,
                              struct error *error)
{
    const char *side = j < i ? "lower" : "upper";
    char pointer[40];
    (void)snprintf(pointer, sizeof pointer, "/P/%d/%d", i, j);
    if (triangle != QP_BOTH_TRIANGLES)
        return error_invalid(error, pointer,
                             "P[%d][%d] = %.9g lies in the %s triangle, which \"triangle\" says is "
                             "not the one to read, and is neither zero nor its mirror image. Name "
                             "the triangle that holds the data.",
                             i, j, matrix_at(P, i, j), side);
    if (has_one_triangle(P))
        return error_invalid(error, "/P",
                             "Only the %s triangle of P is filled, which is ambiguous. Send the "
                             "whole symmetric matrix, or add \"triangle\": \"%s\" to mirror it.",
                             side, side);
    return error_invalid(error, pointer,
                         "P is not symmetric: P[%d][%d] = %.9g but P[%d][%d] = %.9g. Look for a "
                         "slip there; if x'Px is meant as it stands, send (P + P')/2.",
                         i, j, matrix_at(P, i, j), j, i, matrix_at(P, j, i));
}

static bool is_read(enum qp_triangle triangle, int i, int j)
{
    return triangle == QP_BOTH_TRIANGLES || (triangle == QP_LOWER_TRIANGLE ? j <= i : j >= i);
}

static enum error_code check_mirrors(const struct matrix *P, enum qp_triangle triangle,
                                     struct error *error)
{
    for (int i = 0; i < P->rows; i++) {
        const struct row row = matrix_row(P, i);
        const double root = sqrt(fabs(matrix_at(P, i, i)));
        for (int k = 0; k < row.count; k++) {
            const int j = row_column(row, k);
            const double value = row.values[k];
            if (value == 0 || (triangle != QP_BOTH_TRIANGLES && is_read(triangle, i, j)))
                continue;
            const double mismatch = fabs(value - matrix_at(P, j, i)) - PRINTING * fabs(value);
            if (mismatch > 0 && mismatch > SUMMING * root * sqrt(fabs(matrix_at(P, j, j))))
                return refuse(P, triangle, i, j, error);
        }
    }
    return ERR_NONE;
}

static enum error_code mirror_dense(struct matrix *P, enum qp_triangle triangle,
                                    struct arena *arena)
{
    const size_t n = P->rows;
    double *values = ARENA_NEW(arena, double, n *n);
    TRY(arena_status(arena));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) {
            const double lower = P->values[i * n + j], upper = P->values[j * n + i];
            values[i * n + j] = values[j * n + i] = triangle == QP_LOWER_TRIANGLE ? lower
                                                    : triangle == QP_UPPER_TRIANGLE
                                                        ? upper
                                                        : lower / 2 + upper / 2;
        }
    P->values = values;
    return ERR_NONE;
}

static enum error_code mirror_sparse(struct matrix *P, enum qp_triangle triangle,
                                     struct arena *arena)
{
    struct triplet_list list;
    TRY(triplet_list_create(2 * matrix_stored(P), arena, &list));
    for (int i = 0; i < P->rows; i++)
        for (int k = P->start[i]; k < P->start[i + 1]; k++) {
            const int j = P->index[k];
            if (!is_read(triangle, i, j))
                continue;
            const double share = P->values[k] / (i == j || triangle == QP_BOTH_TRIANGLES ? 2 : 1);
            triplet_list_add(&list, i, j, share);
            triplet_list_add(&list, j, i, share);
        }
    TRY(triplet_list_assemble(&list, P->rows, P->cols, arena, P));
    return matrix_compact(P, arena, P);
}

enum error_code qp_symmetrise(struct matrix *P, enum qp_triangle triangle, const struct task *task)
{
    int *cursor = ARENA_COPY(task->arena, int, P->start, P->start ? P->rows : 0);
    TRY(arena_status(task->arena));
    if (P->start ? sparse_is_symmetric(P, cursor) : dense_is_symmetric(P))
        return ERR_NONE;
    TRY(check_mirrors(P, triangle, task->error));
    return (P->start ? mirror_sparse : mirror_dense)(P, triangle, task->arena);
}
