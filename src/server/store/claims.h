/* Jobs as a runner sees them. Each claim raises the job's attempt, and every later write names that
 * attempt, so a runner that has lost a job can no longer change it. */
#pragma once

#include "server/store/jobs.h"
#include "server/store/models.h"

/* Takes the oldest queued job for a runner whose lease holds. job->id is empty if there is none, or
 * if that job must run alone and the runner is not idle: it then drains, so the job never starves.
 */
enum error_code claims_take(struct database *database, const char *runner, bool idle,
                            struct job *job, struct failure *failure);

/* Appends the request. A claim that is lost gives ERR_CANCELLED. */
enum error_code claims_read_request(struct database *database, const struct job *job,
                                    struct buffer *request, struct failure *failure);

/* The jobs that the store takes to be the runner's, up to the page's limit. */
enum error_code claims_list(struct database *database, const char *runner, struct job_page *page,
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
};

/* Commits the outcome and the model together. */
enum error_code claims_finish(struct database *database, struct job_ending *ending,
                              struct failure *failure);
