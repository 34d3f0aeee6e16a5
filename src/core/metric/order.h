/* Sorting one anchor's distances, which is most of the work of a scan. */
#pragma once

#include <stdint.h>

/* Sorts count nonnegative values. Leaves them in sorted, and in each entry of order the place that
 * it came from. spare has room for count entries. */
void order_values(int count, const double *values, double *sorted, uint64_t *order,
                  uint64_t *spare);

enum { SEARCHES = 8 };

/* The number of sorted values below each of several edges. The searches run side by side and
 * without branches, because each is one long chain of loads. */
static inline void count_below(int count, const double *sorted, const double edges[SEARCHES],
                               int below[SEARCHES])
{
    long at[SEARCHES] = {0};
    for (long left = count; left > 0; left -= left > 1 ? left / 2 : 1) {
        const long half = left > 1 ? left / 2 : 1;
#pragma GCC unroll 8
        for (int e = 0; e < SEARCHES; e++)
            at[e] += half & -(long)(sorted[at[e] + half - 1] < edges[e]);
    }
    for (int e = 0; e < SEARCHES; e++)
        below[e] = (int)at[e];
}
