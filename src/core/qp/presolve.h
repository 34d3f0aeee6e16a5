/* Removes the rows and variables that need no iteration, and gives them their multipliers back
 * afterwards (Andersen and Andersen, 1995). No entry of a matrix changes, and blocks all stay. */
#pragma once

#include "core/qp/twins.h"

/* A row whose removal left a bound, or fixed variables, that may need its multiplier. */
struct removal {
    int row;
    enum { BOUNDS_VARIABLE, FORCES_TO_LOWER, FORCES_TO_UPPER } kind;
    int variable;
    double entry;
};

/* The part of the problem that is left. Lists rise. */
struct remainder {
    int n, m;
    int *variables, *rows;
};

struct presolve {
    struct remainder kept;
    bool clashed; /* some limits contradict each other, and the later one gave way */

    /* For each variable and then each row: its limits, and the row that gave each, or -1 for lb and
     * ub. A variable is fixed if its limits are equal; a leader holds the limits of its twins. */
    double *lower, *upper;
    int *lower_source, *upper_source;

    int *forced_by; /* for each variable: the row that fixed it, or -1 */
    struct removal *removals;
    int removal_count;
};

enum error_code qp_presolve(const struct qp_data *data, struct twins twins, struct arena *arena,
                            struct presolve *presolve);

/* Completes an answer. On entry y has the sign of each kept variable's multiplier and then each
 * row's multiplier (zero if removed), and gradient is Px + q + C'y. Both are used up. */
void qp_postsolve(const struct qp_data *data, struct twins twins, const struct presolve *presolve,
                  double *y, double *gradient, struct qp_multipliers out);
