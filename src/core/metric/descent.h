/* The state of a descent, and the two sides of its gap. */
#pragma once

#include "core/metric/descend.h"
#include "core/metric/steps.h"

/* Shares of the tolerance: the gap at which to stop, and what each source of error may add. */
#define GOAL 0.7
#define ERROR_SHARE 0.2

/* A point with its scan. */
struct place {
    double *B;
    double width;
    struct scan scan;
};

struct descent {
    const struct program *program;
    const struct metric_options *options;
    struct task task;
    struct descent_result *result;
    struct outcome *outcome;
    int squares, stride;
    int most_sampled, most_listed;
    int longest_list; /* that most_listed may grow to */
    bool lengthened;
    struct place here, trial;
    struct proposal proposal;
    struct curvature curvature;
    struct shortlist shortlist;
    double best;                    /* at least the objective of result->B */
    double final_deadline, halfway; /* to it from the start */
    double widest;                  /* that the band may be widened to */
};

double descent_allowed_gap(const struct descent *d);

double descent_exact_value(const struct descent *d, const struct place *place);

/* The share of the gap that the rounding of the hinges causes. */
double descent_rounding(const struct descent *d, const struct place *place);

/* Scans a place, and takes from it whatever improves either side of the gap. The deadline moves up
 * to leave time for the passes that check the answer. */
enum error_code descent_survey(struct descent *d, struct place *place);

bool descent_is_done(const struct descent *d);

void descent_accept_trial(struct descent *d);
