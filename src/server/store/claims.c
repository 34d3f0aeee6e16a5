#include "server/store/claims.h"

#include "server/store/job_rows.h"

/* The fence. $2 and $3 are FENCE_OF(job), which leaves $1 to the statement. */
#define STILL_CLAIMED "id = $2 AND attempt = $3 AND state = 'running'"
#define FENCE_OF(job) sql_text((job)->id), sql_integer((job)->attempt)

/* The owner whose turn it is. $3 is 1 if only a guest will do. */
#define OWNERS_RUNNING \
    "(SELECT COUNT(*) FROM jobs WHERE state = 'running' AND owner = waiting.owner)"
#define NEXT_OWNER                                                                          \
    "SELECT owner FROM (SELECT DISTINCT owner FROM jobs WHERE state = 'queued') AS waiting" \
    " WHERE $3 = 0 OR " OWNERS_RUNNING " = 0 ORDER BY " OWNERS_RUNNING ","                  \
    " (SELECT MAX(started) FROM jobs WHERE owner = waiting.owner), owner LIMIT 1"

/* A statement that changes at most one job and returns it, and the notice to give if it does. */
struct change {
    struct query query;
    enum notice notice;
    struct job job;
};

static enum error_code apply(struct database *database, void *context, struct failure *failure)
{
    struct change *change = context;
    change->query.on_row = job_keep_row;
    change->query.context = &change->job;
    TRY(database->run(database, &change->query, failure));
    return *change->job.id ? database->notify(database, change->notice, change->job.id, failure)
                           : ERR_NONE;
}

enum error_code claims_take(struct database *database, const char *runner, enum vacancy vacancy,
                            struct job *job, struct failure *failure)
{
    struct change change = {
        {"UPDATE jobs SET state = 'running', attempt = attempt + 1, runner = $1, started = {now}"
         " WHERE id = (SELECT id FROM jobs WHERE state = 'queued' AND owner = (" NEXT_OWNER ")"
         " ORDER BY created, id LIMIT 1 {skip locked}) AND (alone = 0 OR $2 = 1)"
         " AND EXISTS (SELECT 1 FROM runners WHERE runners.id = $1 AND lease > {now})"
         " RETURNING " JOB_COLUMNS,
         SQL_PARAMETERS(sql_text(runner), sql_integer(vacancy == VACANCY_ALONE),
                        sql_integer(vacancy == VACANCY_FOR_GUEST))},
        .notice = NOTICE_JOB_CHANGED};
    TRY(database->transact(database, apply, &change, failure));
    *job = change.job;
    return ERR_NONE;
}

static enum error_code keep_request(void *context, const struct sql_value *columns)
{
    struct buffer **parts = context;
    for (int k = 0; k < 2; k++) {
        buffer_append(parts[k], columns[k].text, columns[k].size);
        TRY(buffer_status(parts[k]));
    }
    return ERR_NONE;
}

enum error_code claims_read_request(struct database *database, const struct job *job,
                                    struct buffer *request, struct buffer *envelope,
                                    struct failure *failure)
{
    const struct query query = {
        "SELECT document, envelope FROM job_documents, jobs WHERE job = $1 AND " STILL_CLAIMED,
        SQL_PARAMETERS(sql_text(job->id), FENCE_OF(job)), .on_row = keep_request,
        .context = (struct buffer *[]){request, envelope}};
    TRY(database->run(database, &query, failure));
    return request->size > 0 ? ERR_NONE : ERR_CANCELLED;
}

static enum error_code add_claim(void *context, const struct sql_value *columns)
{
    struct claims *claims = context;
    return job_keep_row(&claims->jobs[claims->count++], columns);
}

enum error_code claims_list(struct database *database, const char *runner, struct claims *claims,
                            struct failure *failure)
{
    const struct query query = {"SELECT " JOB_COLUMNS
                                " FROM jobs WHERE state = 'running' AND runner = $1 LIMIT $2",
                                SQL_PARAMETERS(sql_text(runner), sql_integer(claims->limit)),
                                .on_row = add_claim, .context = claims};
    claims->count = 0;
    return database->run(database, &query, failure);
}

enum error_code claims_report(struct database *database, const struct job *job,
                              struct failure *failure)
{
    struct change change = {{"UPDATE jobs SET progress = $1 WHERE " STILL_CLAIMED
                             " RETURNING " JOB_COLUMNS,
                             SQL_PARAMETERS(sql_text(job->progress), FENCE_OF(job))},
                            .notice = NOTICE_JOB_CHANGED};
    return database->transact(database, apply, &change, failure);
}

enum error_code claims_hand_back(struct database *database, const struct job *job,
                                 struct failure *failure)
{
    struct change change = {{"UPDATE jobs SET " JOB_WAITS ", alone = $1 WHERE " STILL_CLAIMED
                             " RETURNING " JOB_COLUMNS,
                             SQL_PARAMETERS(sql_integer(job->alone), FENCE_OF(job))},
                            .notice = NOTICE_JOB_QUEUED};
    return database->transact(database, apply, &change, failure);
}

static enum error_code finish(struct database *database, void *context, struct failure *failure)
{
    struct job_ending *ending = context;
    const struct job *job = ending->job;
    struct change change = {
        {"UPDATE jobs SET state = $4, progress = $5, " JOB_ENDS " WHERE " STILL_CLAIMED
         " RETURNING " JOB_COLUMNS,
         SQL_PARAMETERS(sql_integer(ending->policy->retention_seconds), FENCE_OF(job),
                        sql_text(JOB_STATE_NAMES[ending->state]), sql_text(job->progress))},
        .notice = NOTICE_JOB_CHANGED};
    const struct query document = {
        "UPDATE job_documents SET document = $1, envelope = '' WHERE job = $2",
        SQL_PARAMETERS(sql_buffer(ending->outcome), sql_text(job->id))};
    TRY(apply(database, &change, failure));
    ending->committed = *change.job.id != '\0';
    if (!ending->committed)
        return ERR_NONE;
    if (ending->model)
        TRY(models_insert(database, ending->model, ending->policy->model_quota, failure));
    return database->run(database, &document, failure);
}

enum error_code claims_finish(struct database *database, struct job_ending *ending,
                              struct failure *failure)
{
    const enum error_code code = database->transact(database, finish, ending, failure);
    ending->committed &= code == ERR_NONE;
    return code;
}
