/* Which variables the decomposition works on next, and which it leaves aside. */
#pragma once

#include "core/svm/dual.h"

/* The points that are still looked at, and the expansion at each. */
struct active {
    int count;
    int *points, *rows;
    double *f;
};

/* For each group, the most that a variable which can rise wants, and the least of one that can
 * fall; what a variable wants is minus its gradient. */
struct extremes {
    double highest[2], lowest[2];
    double violation;
};

struct selector {
    const struct dual *dual;
    int capacity, round;
    int *chosen_in; /* by variable: the last round in which it was in the set */
    struct candidate *candidates;

    /* The working set. */
    int count;
    int *variables;
    double *wanted;
    bool is_everything; /* it holds every active variable */
};

enum error_code selector_create(const struct dual *dual, int capacity, struct arena *arena,
                                struct selector *selector);

struct extremes find_extremes(const struct dual *dual, const struct active *active,
                              const double *beta);

/* Keeps free variables of the last set, up to half of the capacity, and fills up with the worst
 * violators on either side (Joachims, 1999; Serafini and Zanni, 2005). */
void select_working_set(struct selector *selector, const struct active *active, const double *beta,
                        const struct extremes *extremes);

/* Drops the points whose variables are at a bound that no violating pair would take them off, if
 * they are enough to be worth it. Returns whether it did. */
bool shrink_active(const struct dual *dual, struct active *active, const double *beta,
                   const struct extremes *extremes);
