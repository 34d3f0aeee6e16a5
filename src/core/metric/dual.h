/* Solves a program through its dual, with B as the multiplier of the semidefinite constraint:
 *
 *     maximise push * sum x_t   subject to   0 <= x <= 1,   C / push - sum x_t G_t semidefinite */
#pragma once

#include "core/metric/program.h"

/* Leaves in *outcome the iterations, and the status that holds if the answer fails its check. */
enum error_code dual_solve(const struct program *program, const struct metric_options *options,
                           const struct task *task, struct program_answer *answer,
                           struct outcome *outcome);
