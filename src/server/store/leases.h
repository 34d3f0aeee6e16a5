/* Which runners are alive, by the database's clock, and what becomes of the jobs of the others. One
 * lease covers all of a runner's jobs, so those that were running together are found together. */
#pragma once

#include "server/store/jobs.h"

enum { MAX_CRASHES_ALONE = 5 };

/* Also enrols a runner that is new, or that was given up for dead. */
enum error_code leases_renew(struct database *database, const char *runner, int64_t seconds,
                             struct failure *failure);

/* Queues the runner's jobs again, with nothing held against them. */
enum error_code leases_resign(struct database *database, const char *runner,
                              struct failure *failure);

struct recovery {
    const char *runner;         /* the caller */
    bool sole_runner;           /* so all others are dead, whatever their leases say */
    const struct buffer *error; /* for a job that has had its last crash */
    const struct store_policy *policy;
};

/* Queues the jobs of dead runners again, each to run alone. One that was already alone has the
 * crash counted against it, and fails at MAX_CRASHES_ALONE. */
enum error_code leases_recover(struct database *database, struct recovery *recovery,
                               struct failure *failure);
