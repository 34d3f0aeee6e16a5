/* The one problem that every kind of machine comes down to:
 *
 *     minimise beta'K beta / 2 + cost'beta   subject to   lower <= beta <= upper,
 *
 * with the sum of beta fixed over each of one or two groups of variables. Variable t acts on point
 * t mod points; a regression has two for each, one above zero and one below. */
#pragma once

#include "core/svm/samples.h"

struct dual {
    const struct samples *samples;
    int points;
    int *rows; /* of the samples */
    int size;
    double *cost, *lower, *upper;
    int groups, split; /* the second group starts at split, which is size if there is none */
    double totals[2];
};

static inline int dual_point(const struct dual *dual, int t)
{
    return t < dual->points ? t : t - dual->points;
}

static inline int dual_group(const struct dual *dual, int t)
{
    return t >= dual->split;
}

/* The coefficient of a point in the expansion. */
static inline double dual_coefficient(const struct dual *dual, const double *beta, int p)
{
    return dual->size > dual->points ? beta[p] + beta[dual->points + p] : beta[p];
}

/* The rows to train on. For classification, the first positives of them are one class and the
 * rest another. */
struct subset {
    int count, positives;
    int *rows;
};

/* weights has an entry for every row of the samples. */
enum error_code dual_create(const struct svm_problem *problem, const struct samples *samples,
                            const double *weights, struct subset subset, struct arena *arena,
                            struct dual *dual);

/* A feasible point with as few nonzeros as possible. */
void dual_start(const struct dual *dual, double *beta);

/* Brings a nearly feasible point within its bounds and to its totals. */
void dual_make_feasible(const struct dual *dual, double *beta);
