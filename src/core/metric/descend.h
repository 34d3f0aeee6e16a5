/* The outer method, the same for both kinds of targets.
 *
 * Newton steps minimise the objective with its hinges rounded off, and the band narrows whenever
 * they have caught up with it. With very many triplets that alone closes the gap. Otherwise the
 * band ends up holding so few that the problem on just those is solved exactly, which a small
 * problem starts with. */
#pragma once

#include "core/metric/program.h"

struct descent_result {
    double *B;
    double lower_bound;
};

/* Sets the outcome's iterations, and the status that applies if the answer does not verify. */
enum error_code descend(const struct program *program, const struct metric_options *options,
                        const struct task *task, struct descent_result *result,
                        struct outcome *outcome);
