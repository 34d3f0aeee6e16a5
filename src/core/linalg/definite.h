/* The factor M = L D L' of a positive definite matrix, and on request its inverse. */
#pragma once

#include "core/base/task.h"
#include "core/linalg/panel.h"

struct definite;

/* NULL if the arena refuses. No other call allocates. */
struct definite *definite_create(int order, bool invertible, const struct task *task);

/* Where the lower triangle of M goes before each factorisation. */
struct panel definite_input(const struct definite *factor);

/* False unless M is positive definite. If inverse is not NULL, which takes a factor that was
 * created invertible, it gets both triangles of M^-1. */
bool definite_factor(struct definite *factor, double *inverse);

/* v = F^-1 v and v = F^-T v, where F = L D^1/2. */
void definite_whiten(const struct definite *factor, double *v);
void definite_whiten_transposed(const struct definite *factor, double *v);
