/* The symbolic half of the sparse LDL' factorisation: where every entry and every update goes.
 * A plan never changes, so threads may share it. */
#pragma once

#include "core/linalg/supernodes.h"

/* Its rows begin with its own columns. Entry (rows[i], first + j) is values[value + i + j *
 * height]. */
struct supernode {
    int first, width, height;
    int row, value; /* offsets into rows and the factor's values */
    int update;     /* its updates are updates[update .. the next supernode's update) */
};

/* An earlier supernode whose rows from offset on, count of them, are columns of the one updated. */
struct supernode_update {
    int source, offset, count;
};

/* Consecutive thin columns with the same number of entries below the diagonal. */
struct thin_run {
    int columns, length;
};

struct ldl_plan {
    int n;
    const int *order; /* column k of the factor is column order[k] of the matrix */
    int value_count;
    double flops;
    int *rows;
    int *diagonal_slot; /* for each column of the factor */
    int entry_count;    /* the matrix below its diagonal */
    int *entry_slot;
    double *entry_value;

    /* Thin columns lie first in rows and values, each with its diagonal in front. */
    int thin, run_count;
    struct thin_run *runs;
    /* For each thin column and each pair b >= a of its rows: the slot of (b, a). */
    int *thin_target;

    int supernode_count, tallest, widest;
    struct supernode *supernodes; /* with one more, for its update */
    struct supernode_update *updates;
    int *schedule; /* the supernodes with children before parents, and independent ones together */
};

/* K is symmetric and has no diagonal; its rows need not be sorted. The plan keeps its values. */
enum error_code ldl_plan_create(const struct matrix *K, struct ordering_request request,
                                const struct task *task, const struct ldl_plan **plan);
