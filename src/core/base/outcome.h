/* What every solver says about its answer. */
#pragma once

#include "core/base/arena.h"

enum solve_status {
    STATUS_OPTIMAL,
    STATUS_INFEASIBLE,
    STATUS_UNBOUNDED,
    STATUS_INACCURATE,
    STATUS_TIME_LIMIT,
    STATUS_ITERATION_LIMIT,
};

struct warning {
    const struct warning *next;
    char text[];
};

struct warnings {
    const struct warning *first;
    struct warning *last;
};

struct outcome {
    enum solve_status status;
    int iterations;
    struct warnings warnings;
};

/* Appends a sentence. A lack of memory shows in arena_status(). */
void warnings_add(struct warnings *warnings, struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
