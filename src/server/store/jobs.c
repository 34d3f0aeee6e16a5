#include "server/store/job_rows.h"

#include <stdio.h>

/* $1 and $2 are NAME_OF(name). */
#define NAMED "id = $1 AND owner = $2"
#define NAME_OF(name) sql_text((name).id), sql_text((name).owner)

const char *const JOB_STATE_NAMES[] = {
    [JOB_QUEUED] = "queued", [JOB_RUNNING] = "running",     [JOB_SUCCEEDED] = "succeeded",
    [JOB_FAILED] = "failed", [JOB_CANCELLED] = "cancelled", NULL};

enum error_code job_keep_row(void *context, const struct sql_value *columns)
{
    struct job *job = context;
    *job = (struct job){.created = columns[3].integer,
                        .started = columns[4].integer,
                        .finished = columns[5].integer,
                        .expires = columns[6].integer,
                        .attempt = columns[7].integer,
                        .alone = columns[8].integer != 0};
    while (job->state < JOB_CANCELLED && strcmp(JOB_STATE_NAMES[job->state], columns[2].text) != 0)
        job->state++;
    (void)snprintf(job->id, sizeof job->id, "%s", columns[0].text);
    (void)snprintf(job->route, sizeof job->route, "%s", columns[1].text);
    (void)snprintf(job->progress, sizeof job->progress, "%s", columns[9].text);
    (void)snprintf(job->fingerprint, sizeof job->fingerprint, "%s", columns[10].text);
    (void)snprintf(job->owner, sizeof job->owner, "%s", columns[11].text);
    return ERR_NONE;
}

static enum error_code not_found(const char *id, struct failure *failure)
{
    return failure_set(
        failure, FAILURE_NOT_FOUND, "",
        "No job has the id \"%.60s\". It may have expired or been deleted; GET /jobs "
        "lists those that exist.",
        id);
}

enum error_code jobs_find_by_key(struct database *database, const char *owner, const char *key,
                                 struct job *job, struct failure *failure)
{
    const struct query query = {
        "SELECT " JOB_COLUMNS " FROM jobs WHERE owner = $1 AND idempotency_key = $2",
        SQL_PARAMETERS(sql_text(owner), sql_text(key)), .on_row = job_keep_row, .context = job};
    *job = (struct job){0};
    return database->run(database, &query, failure);
}

/* Callers that arrive together can each take the last place, which does no harm. */
static enum error_code check_room(struct database *database, const char *owner, int64_t max_queued,
                                  struct failure *failure)
{
    int64_t queued = 0;
    const struct query query = {"SELECT COUNT(*) FROM jobs WHERE state = 'queued' AND owner = $1",
                                SQL_PARAMETERS(sql_text(owner)), .on_row = sql_keep_integer,
                                .context = &queued};
    TRY(database->run(database, &query, failure));
    if (queued <= max_queued)
        return ERR_NONE;
    return failure_set(
        failure, FAILURE_BUSY, "",
        "%lld of your jobs are waiting already. Try again later, or raise --job-queue.",
        (long long)max_queued);
}

struct insertion {
    const struct new_job *new_job;
    const struct store_policy *policy;
    struct job *job;
};

static enum error_code insert(struct database *database, void *context, struct failure *failure)
{
    const struct insertion *insertion = context;
    const struct new_job *new_job = insertion->new_job;
    char id[ID_SIZE];
    id_create(id);
    const struct query row = {
        "INSERT INTO jobs (id, route, idempotency_key, fingerprint, state, created, owner)"
        " VALUES ($1, $2, NULLIF($3, ''), $4, 'queued', {now}, $5)"
        " ON CONFLICT (owner, idempotency_key) DO NOTHING RETURNING " JOB_COLUMNS,
        SQL_PARAMETERS(sql_text(id), sql_text(new_job->route), sql_text(new_job->key),
                       sql_text(new_job->fingerprint), sql_text(new_job->owner)),
        .on_row = job_keep_row, .context = insertion->job};
    const struct query document = {
        "INSERT INTO job_documents (job, document, envelope) VALUES ($1, $2, $3)",
        SQL_PARAMETERS(sql_text(id), sql_buffer(new_job->request), sql_text(new_job->envelope))};
    TRY(database->run(database, &row, failure));
    if (!*insertion->job->id)
        return jobs_find_by_key(database, new_job->owner, new_job->key, insertion->job, failure);
    TRY(check_room(database, new_job->owner, insertion->policy->max_queued, failure));
    TRY(database->run(database, &document, failure));
    return database->notify(database, NOTICE_JOB_QUEUED, id, failure);
}

enum error_code jobs_insert(struct database *database, const struct new_job *new_job,
                            const struct store_policy *policy, struct job *job,
                            struct failure *failure)
{
    *job = (struct job){0};
    while (!*job->id) /* again if the key's job was deleted between the conflict and the search */
        TRY(database->transact(database, insert, &(struct insertion){new_job, policy, job},
                               failure));
    return ERR_NONE;
}

enum error_code jobs_fetch(struct database *database, struct owned_id name, struct job *job,
                           struct failure *failure)
{
    const struct query query = {"SELECT " JOB_COLUMNS " FROM jobs WHERE " NAMED,
                                SQL_PARAMETERS(NAME_OF(name)), .on_row = job_keep_row,
                                .context = job};
    *job = (struct job){0};
    TRY(database->run(database, &query, failure));
    return *job->id ? ERR_NONE : not_found(name.id, failure);
}

struct fetched {
    struct arena *arena;
    struct job *job;
    const char **outcome;
};

static enum error_code keep_outcome(void *context, const struct sql_value *columns)
{
    const struct fetched *fetched = context;
    const struct sql_value document = columns[JOB_COLUMN_COUNT];
    if (document.text)
        *fetched->outcome = ARENA_COPY(fetched->arena, char, document.text, document.size + 1);
    TRY(arena_status(fetched->arena));
    return job_keep_row(fetched->job, columns);
}

enum error_code jobs_fetch_outcome(struct database *database, struct owned_id name,
                                   struct arena *arena, struct job *job, const char **outcome,
                                   struct failure *failure)
{
    const struct query query = {
        "SELECT " JOB_COLUMNS ", CASE WHEN state IN ('succeeded', 'failed')"
        " THEN (SELECT document FROM job_documents WHERE job = $1) END FROM jobs WHERE " NAMED,
        SQL_PARAMETERS(NAME_OF(name)), .on_row = keep_outcome,
        .context = &(struct fetched){arena, job, outcome}};
    *job = (struct job){0};
    *outcome = NULL;
    TRY(database->run(database, &query, failure));
    return *job->id ? ERR_NONE : not_found(name.id, failure);
}

struct withdrawal {
    struct owned_id name;
    int64_t retention_seconds;
};

static enum error_code cancel(struct database *database, void *context, struct failure *failure)
{
    const struct withdrawal *withdrawal = context;
    const struct sql_value id = sql_text(withdrawal->name.id);
    bool cancelled = false;
    const struct query end = {
        "UPDATE jobs SET state = 'cancelled', " JOB_ENDS
        " WHERE id = $2 AND owner = $3 AND state IN ('queued', 'running') RETURNING id",
        SQL_PARAMETERS(sql_integer(withdrawal->retention_seconds), id,
                       sql_text(withdrawal->name.owner)),
        .on_row = sql_note_row, .context = &cancelled};
    const struct query drop = {"DELETE FROM job_documents WHERE job = $1", SQL_PARAMETERS(id)};
    TRY(database->run(database, &end, failure));
    if (!cancelled)
        return ERR_NONE;
    TRY(database->run(database, &drop, failure));
    return database->notify(database, NOTICE_JOB_WITHDRAWN, withdrawal->name.id, failure);
}

enum error_code jobs_cancel(struct database *database, struct owned_id name,
                            const struct store_policy *policy, struct job *job,
                            struct failure *failure)
{
    TRY(database->transact(database, cancel, &(struct withdrawal){name, policy->retention_seconds},
                           failure));
    return jobs_fetch(database, name, job, failure);
}

static enum error_code delete_job(struct database *database, void *context, struct failure *failure)
{
    const struct owned_id name = *(struct owned_id *)context;
    bool found = false;
    const struct query query = {"DELETE FROM jobs WHERE " NAMED " RETURNING id",
                                SQL_PARAMETERS(NAME_OF(name)), .on_row = sql_note_row,
                                .context = &found};
    TRY(database->run(database, &query, failure));
    return found ? database->notify(database, NOTICE_JOB_WITHDRAWN, name.id, failure)
                 : not_found(name.id, failure);
}

enum error_code jobs_delete(struct database *database, struct owned_id name,
                            struct failure *failure)
{
    return database->transact(database, delete_job, &name, failure);
}

const struct paged_table jobs_table = {PAGE_SQL(JOB_COLUMNS, "jobs", "state"), sizeof(struct job),
                                       job_keep_row};

enum error_code jobs_count_queued(struct database *database, int64_t *count,
                                  struct failure *failure)
{
    const struct query query = {"SELECT COUNT(*) FROM jobs WHERE state = 'queued'",
                                .on_row = sql_keep_integer, .context = count};
    return database->run(database, &query, failure);
}

enum error_code jobs_expire(struct database *database, struct failure *failure)
{
    const struct query query = {.sql = "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs"
                                       " WHERE expires <= {now} LIMIT 500 {skip locked})"};
    return database->run(database, &query, failure);
}
