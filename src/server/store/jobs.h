/* Durable jobs as their callers see them. claims.h is the side of those who run them. */
#pragma once

#include "server/base/buffer.h"
#include "server/store/page.h"

enum job_state { JOB_QUEUED, JOB_RUNNING, JOB_SUCCEEDED, JOB_FAILED, JOB_CANCELLED };

extern const char *const JOB_STATE_NAMES[]; /* ends in NULL */

enum { JOB_ROUTE_SIZE = 64, JOB_PROGRESS_SIZE = 160, JOB_FINGERPRINT_SIZE = 65 };

struct job {
    char id[ID_SIZE];
    char owner[OWNER_SIZE];
    char route[JOB_ROUTE_SIZE];
    enum job_state state;
    int64_t created, started, finished, expires; /* on the database's clock; 0 until then */
    int64_t attempt;                             /* how often it has been claimed */
    bool alone;                                  /* no other job may run beside it */
    char progress[JOB_PROGRESS_SIZE];            /* JSON, or empty */
    char fingerprint[JOB_FINGERPRINT_SIZE];      /* of the request, if it came with a key */
};

static inline bool job_has_ended(const struct job *job)
{
    return job->state != JOB_QUEUED && job->state != JOB_RUNNING;
}

/* What the operator allows. */
struct store_policy {
    int64_t retention_seconds; /* of a job that has ended */
    int64_t max_queued;        /* of one owner */
    int64_t model_quota;       /* bytes; 0 for none */
};

struct new_job {
    const char *owner, *route;
    const struct buffer *request;
    const char *key, *fingerprint; /* both empty without an idempotency key */
    const char *envelope;          /* the content type and query of a file; empty for JSON */
};

/* Queues a job, unless one has its key already. Either way, *job is the one that stands. */
enum error_code jobs_insert(struct database *database, const struct new_job *new_job,
                            const struct store_policy *policy, struct job *job,
                            struct failure *failure);

/* job->id is empty if there is none. */
enum error_code jobs_find_by_key(struct database *database, const char *owner, const char *key,
                                 struct job *job, struct failure *failure);

/* In these four, an unknown id is FAILURE_NOT_FOUND. */
enum error_code jobs_fetch(struct database *database, struct owned_id name, struct job *job,
                           struct failure *failure);

/* Also copies the result or the error into the arena. *outcome is NULL if the job has neither. */
enum error_code jobs_fetch_outcome(struct database *database, struct owned_id name,
                                   struct arena *arena, struct job *job, const char **outcome,
                                   struct failure *failure);

/* A job that has ended stays as it is. */
enum error_code jobs_cancel(struct database *database, struct owned_id name,
                            const struct store_policy *policy, struct job *job,
                            struct failure *failure);

enum error_code jobs_delete(struct database *database, struct owned_id name,
                            struct failure *failure);

/* Of struct job, filtered by the name of a state. */
extern const struct paged_table jobs_table;

/* Of all owners. */
enum error_code jobs_count_queued(struct database *database, int64_t *count,
                                  struct failure *failure);

/* Deletes a batch of the jobs that are past their time. */
enum error_code jobs_expire(struct database *database, struct failure *failure);
