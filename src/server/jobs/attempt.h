/* One run of a claimed job, from reading its request to committing its outcome. */
#pragma once

#include "server/endpoints/endpoint.h"

struct attempt {
    const struct service *service;
    struct job job; /* as it was claimed */
    double began;   /* on clock_seconds() */
    atomic_bool cancelled;
    pthread_mutex_t lock; /* of the next two */
    struct progress progress;
    int reports;

    enum { ATTEMPT_ABANDONED, ATTEMPT_SUCCEEDED, ATTEMPT_REFUSED } ending;
    struct share share; /* from attempt_solve() to attempt_conclude() */
    const char *status; /* the solver's, or NULL */
    struct buffer result;
    struct new_model model;
    struct failure failure;
};

void attempt_init(struct attempt *attempt, const struct service *service, const struct job *job);

/* The part that needs a core. */
void attempt_solve(struct attempt *attempt);

/* Commits the outcome, waiting for the database if it is away, and frees it. An attempt that is
 * cancelled or abandoned leaves its claim for the runner to hand back. */
void attempt_conclude(struct attempt *attempt);

/* The job with its latest progress, and the number of reports so far. Any thread may call. */
int attempt_snapshot(struct attempt *attempt, struct job *job);
