/* Groups the columns of a sparse factor by how they are best eliminated.
 *
 * Thin columns, short ones near the leaves of the elimination tree, are eliminated one by one. They
 * come first, level by level, so that neighbours are independent and mostly of one length. The rest
 * follow in postorder, merged into supernodes: runs of columns stored as one dense panel. */
#pragma once

#include "core/linalg/ordering.h"

enum { THIN_MAX = 16 }; /* entries below the diagonal */

/* A node is a thin column or a supernode. */
struct nodes {
    int thin, count;
    int *first; /* node k has the columns first[k] .. first[k + 1] */
    int tail;   /* the factor is dense from this column on */
};

/* Reorders the tree without changing the fill, and finds the nodes. A column whose parent is the
 * first of the tail, and whose count is the tail's size, may have been padded with zeros. */
enum error_code supernodes_find(int n, struct elimination *tree, struct arena *arena,
                                struct nodes *nodes);
