/* Jobs as a runner sees them. Each claim raises the job's attempt, and every later write names that
 * attempt, so a runner that has lost a job can no longer change it. */
#pragma once

#include "server/store/jobs.h"
#include "server/store/models.h"

/* What a runner has room for. */
enum vacancy {
    VACANCY_FOR_GUEST, /* a job of an owner who has none running */
    VACANCY_BESIDE_OTHERS,
    VACANCY_ALONE,
};

/* Takes a job for a runner whose lease holds: the oldest of the owner who has the fewest running,
 * and then has waited longest for a start. job->id is empty if there is none, or if it does not
 * suit the vacancy. So for a job that must run alone the runner drains, and the job never starves.
 */
enum error_code claims_take(struct database *database, const char *runner, enum vacancy vacancy,
                            struct job *job, struct failure *failure);

/* Appends the request and its envelope. A claim that is lost gives ERR_CANCELLED. */
enum error_code claims_read_request(struct database *database, const struct job *job,
                                    struct buffer *request, struct buffer *envelope,
                                    struct failure *failure);

struct claims {
    int limit, count;
    struct job *jobs; /* room for limit */
};

/* The jobs that the store takes to be the runner's, up to the limit. */
enum error_code claims_list(struct database *database, const char *runner, struct claims *claims,
                            struct failure *failure);

/* The rest do nothing if the claim is lost. */

/* Writes job->progress. */
enum error_code claims_report(struct database *database, const struct job *job,
                              struct failure *failure);

/* Queues the job again, in its old place, and keeps job->alone. */
enum error_code claims_hand_back(struct database *database, const struct job *job,
                                 struct failure *failure);

struct job_ending {
    const struct job *job;
    enum job_state state;
    const struct buffer *outcome;  /* the result or the error */
    const struct new_model *model; /* may be NULL */
    const struct store_policy *policy;
    bool committed; /* set by claims_finish(), unless the claim was lost */
};

/* Commits the outcome and the model together. */
enum error_code claims_finish(struct database *database, struct job_ending *ending,
                              struct failure *failure);
