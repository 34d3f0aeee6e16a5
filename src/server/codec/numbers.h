/* Numbers, and arrays of them, read straight from JSON text. All text here ends in a NUL at end. */
#pragma once

#include "core/base/arena.h"

/* One number (rank 0), a list (rank 1, one row) or a list of equally long lists (rank 2). */
struct numbers {
    int rank;
    int rows, cols;
    double *values;
    bool finite; /* true if every value is known to be */
};

/* Hands out storage for the arrays of one document, at eight bytes a number. */
struct number_pool {
    struct arena *arena;
    double *next;
    const char *covered; /* next has room for every number in the text before this */
};

/* In an array, null is kept as a NaN that no other text gives. */
double number_null(void);
bool number_is_null(double value);

/* Reads a JSON number, or Infinity, -Infinity or NaN. Returns its end, or NULL if there is none. */
const char *number_scan(const char *at, const char *end, double *value);

/* Reads the array that opens at `at`, if it is a list or an even table of numbers and nulls.
 * Returns its end, or NULL if it is anything else or the pool's arena refused. */
const char *numbers_scan(const char *at, const char *end, struct number_pool *pool,
                         struct numbers *out);

static inline const char *skip_space(const char *at)
{
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
        at++;
    return at;
}
