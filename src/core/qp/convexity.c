#include "core/qp/convexity.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>
#include <stdio.h>

/* The most negative eigenvalue that is accepted, as a share of the largest. */
static const double PRINTING = 5e-6;

/* The same for what the rounding of doubles does, for each row of P. */
static const double ROUNDING = 1e-14;

#define REPAIR_ADVICE "\"repair\": true uses the nearest convex P instead."

enum { MOST_DECIMALS = 8, BISECTIONS = 10, FLOAT32_FROM = 100 };

enum error_code qp_check_diagonal(const struct matrix *P, struct error *error)
{
    for (int j = 0; j < P->rows; j++) {
        const struct row row = matrix_row(P, j);
        const double entry = matrix_at(P, j, j);
        if (entry > 0 || vector_largest(row.count, row.values) == 0)
            continue;
        char pointer[40];
        (void)snprintf(pointer, sizeof pointer, "/P/%d/%d", j, j);
        if (entry < 0)
            return error_invalid(
                error, pointer,
                "P is not convex: P[%d][%d] = %.6g, so it has an eigenvalue at "
                "least that negative. To maximise, negate both P and q. " REPAIR_ADVICE,
                j, j, entry);
        return error_invalid(
            error, pointer,
            "P is not convex: P[%d][%d] is zero but the rest of its row is not, "
            "which gives a negative eigenvalue. A product of two variables needs "
            "their squares too; perhaps the entry was rounded to zero. " REPAIR_ADVICE,
            j, j);
    }
    return ERR_NONE;
}

/* Gershgorin's theorem settles diagonal and most banded matrices without a factorisation. */
static bool is_diagonally_dominant(const struct matrix *P)
{
    for (int j = 0; j < P->rows; j++) {
        const struct row row = matrix_row(P, j);
        if (row.count > 1 && vector_total(row.count, row.values) > 2 * matrix_at(P, j, j))
            return false;
    }
    return true;
}

/* The fewest decimals that write every entry, or -1. */
static int count_decimals(const struct matrix *P)
{
    const size_t stored = matrix_stored(P);
    int decimals = 0;
    double unit = 1;
    for (size_t k = 0; k < stored && decimals <= MOST_DECIMALS;) {
        const double shifted = P->values[k] * unit;
        if (fabs(shifted - round(shifted)) <= 1e-13 * fabs(shifted)) {
            k++;
        } else {
            decimals++;
            unit *= 10;
        }
    }
    return decimals <= MOST_DECIMALS ? decimals : -1;
}

/* The most that rounding each entry to so many decimals can move a scaled eigenvalue. */
static double reach_of_rounding(const struct matrix *P, int decimals)
{
    double reach = 0;
    for (int j = 0; j < P->rows; j++)
        if (matrix_at(P, j, j) > 0)
            reach += 0.5 * pow(10, -decimals) / matrix_at(P, j, j);
    return reach;
}

static enum error_code refuse(const struct matrix *P, double least, double largest,
                              struct error *error)
{
    const int decimals = count_decimals(P);
    char cause[200];
    if (decimals > 1 && -least <= reach_of_rounding(P, decimals))
        (void)snprintf(cause, sizeof cause,
                       "Its entries look rounded to %d decimals, which is enough to cause this: "
                       "send them in full.",
                       decimals);
    else
        (void)snprintf(cause, sizeof cause, "%s",
                       -least < 0.01 * largest
                           ? "That is typical of entries with too few digits, or of a covariance "
                             "estimated pair by pair: send it in full, from complete rows."
                           : "That is too much for rounding: look for a wrong sign, or for a "
                             "correlation beyond 1.");
    return error_invalid(
        error, "/P",
        "P is not convex: scaled to a unit diagonal, it has an eigenvalue of about "
        "%.2g beside a largest of %.3g. %s " REPAIR_ADVICE,
        least, largest, cause);
}

/* The least eigenvalue, known to be below -depth, by bisection on its logarithm. */
static enum error_code find_least(struct spectrum *spectrum, double depth, double *least)
{
    double beyond = depth;
    bool above = false;
    while (!above && beyond < 1e100) {
        depth = beyond;
        beyond *= 1e3;
        TRY(spectrum_is_above(spectrum, -beyond, &above));
    }
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = sqrt(depth * beyond);
        TRY(spectrum_is_above(spectrum, -middle, &above));
        *(above ? &beyond : &depth) = middle;
    }
    *least = -sqrt(depth * beyond);
    return ERR_NONE;
}

static enum error_code check_spectrum(const struct matrix *P, struct known_order known,
                                      const struct task *task, enum convexity *convexity)
{
    struct spectrum *spectrum = NULL;
    bool accepted = false;
    TRY(spectrum_create(P, known, task, &spectrum));
    if (!P->start && P->rows >= FLOAT32_FROM) {
        TRY(spectrum_is_plainly_positive(spectrum, &accepted));
        *convexity = accepted ? CONVEX : CONVEX_NEARLY_SINGULAR;
    }
    if (!accepted)
        TRY(spectrum_is_above(spectrum, -ROUNDING * (P->rows + 10), &accepted));
    if (accepted)
        return ERR_NONE;
    *convexity = CONVEX_AS_PRINTED;
    TRY(spectrum_is_above(spectrum, -PRINTING, &accepted)); /* the largest is at least 1 */
    if (accepted)
        return ERR_NONE;
    const double largest = spectrum_largest(spectrum);
    TRY(spectrum_is_above(spectrum, -PRINTING * largest, &accepted));
    if (accepted)
        return ERR_NONE;
    double least = 0;
    TRY(find_least(spectrum, PRINTING * largest, &least));
    return refuse(P, least, largest, task->error);
}

enum error_code qp_check_convexity(const struct matrix *P, struct known_order known,
                                   const struct task *task, enum convexity *convexity)
{
    *convexity = CONVEX;

    if (is_diagonally_dominant(P))
        return ERR_NONE;
    struct arena scratch = arena_child(task->arena);
    const struct task in_scratch = task_in(task, &scratch);
    const enum error_code code = check_spectrum(P, known, &in_scratch, convexity);
    arena_free(&scratch);
    return code;
}
