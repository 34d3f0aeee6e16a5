/* A block's share B' H^-1 B of the Schur complement, where B is its rows of the constraints. The
 * share is dense on the variables that B involves, which are numbered here from zero. */
#pragma once

#include "core/cone/cone.h"
#include "core/linalg/matrix.h"

struct share {
    struct matrix B;
    int count;
    int *variables;
    size_t nonzeros;
    /* Where the entries i >= j go, by columns. If NULL, they go to the upper triangle of a dense
     * matrix of all the variables. */
    const int *slots;
};

/* Lists the variables, in rising order. local has an entry for every variable, all zero on entry
 * and on return. */
enum error_code share_create(struct matrix B, int *local, struct arena *arena, struct share *share);

/* The place of entry (i, j), with i >= j, among the values of the whole complement. */
INLINED size_t share_place(const struct share *share, int i, int j)
{
    if (share->slots)
        return share->slots[(size_t)j * (2 * share->count - j - 1) / 2 + i];
    const int a = share->variables[i], b = share->variables[j];
    return (size_t)smaller_int(a, b) * share->B.cols + larger_int(a, b);
}

/* Second-order cones. */

struct second_order_share {
    double *head; /* B's first row */
    double *gram; /* of its other rows, as a lower triangle by columns; NULL unless asked for */
};

/* local is as for share_create(). */
enum error_code second_order_share_create(const struct share *share, bool with_gram, int *local,
                                          const struct task *task, struct second_order_share *out);

/* tail = B1'u, where B1 is B after its first row. work has an entry for every variable. */
void second_order_share_tail(const struct share *share, const double *u, double *work,
                             double *tail);

void second_order_share_add(const struct share *share, struct second_order_share own,
                            const double *tail, struct spectral_factors weights, double *values);

/* Semidefinite blocks. */

struct semidefinite_share;

/* Reorders the share's variables. local is as for share_create(). */
enum error_code semidefinite_share_create(struct share *share, int order, int *local,
                                          struct arena *arena,
                                          const struct semidefinite_share **out);

/* The doubles of work that semidefinite_share_add() needs for each of the task's lanes. */
size_t semidefinite_share_work(const struct semidefinite_share *own);

enum error_code semidefinite_share_add(const struct share *share,
                                       const struct semidefinite_share *own, const struct hkm *cone,
                                       const struct task *task, double *work, double *values);
