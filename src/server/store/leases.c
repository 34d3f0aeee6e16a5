#include "server/store/leases.h"

#include "server/store/job_rows.h"

/* $1 is the caller, and $2 whether it is the sole runner. */
#define DEAD "runners.id <> $1 AND (lease <= {now} OR $2 = 1)"
#define ORPHANED "state = 'running' AND runner NOT IN (SELECT id FROM runners)"
/* $2 is MAX_CRASHES_ALONE. */
#define POISONOUS ORPHANED " AND crashes >= $2"

enum error_code leases_renew(struct database *database, const char *runner, int64_t seconds,
                             struct failure *failure)
{
    const struct query query = {"INSERT INTO runners (id, lease) VALUES ($1, {now} + $2 * 1000000)"
                                " ON CONFLICT (id) DO UPDATE SET lease = excluded.lease",
                                SQL_PARAMETERS(sql_text(runner), sql_integer(seconds))};
    return database->run(database, &query, failure);
}

static enum error_code requeue_by(struct database *database, const struct query *steps,
                                  size_t count, struct failure *failure)
{
    for (size_t k = 0; k < count; k++)
        TRY(database->run(database, &steps[k], failure));
    return database->notify(database, NOTICE_JOBS_REQUEUED, "", failure);
}

static enum error_code resign(struct database *database, void *context, struct failure *failure)
{
    const struct sql_value runner = sql_text(*(const char **)context);
    const struct query steps[] = {
        {"DELETE FROM runners WHERE id = $1", SQL_PARAMETERS(runner)},
        {"UPDATE jobs SET " JOB_WAITS " WHERE state = 'running' AND runner = $1",
         SQL_PARAMETERS(runner)},
    };
    return requeue_by(database, steps, sizeof steps / sizeof *steps, failure);
}

enum error_code leases_resign(struct database *database, const char *runner,
                              struct failure *failure)
{
    return database->transact(database, resign, &runner, failure);
}

static enum error_code recover(struct database *database, void *context, struct failure *failure)
{
    const struct recovery *recovery = context;
    const struct sql_value limit = sql_integer(MAX_CRASHES_ALONE);
    const struct query steps[] = {
        {"DELETE FROM runners WHERE " DEAD,
         SQL_PARAMETERS(sql_text(recovery->runner), sql_integer(recovery->sole_runner))},
        {.sql = "UPDATE jobs SET crashes = crashes + 1 WHERE " ORPHANED " AND runner IN (SELECT"
                " runner FROM jobs WHERE state = 'running' GROUP BY runner HAVING COUNT(*) = 1)"},
        {"UPDATE job_documents SET document = $1"
         " WHERE job IN (SELECT id FROM jobs WHERE " POISONOUS ")",
         SQL_PARAMETERS(sql_buffer(recovery->error), limit)},
        {"UPDATE jobs SET state = 'failed', " JOB_ENDS " WHERE " POISONOUS,
         SQL_PARAMETERS(sql_integer(recovery->policy->retention_seconds), limit)},
        {.sql = "UPDATE jobs SET " JOB_WAITS ", alone = 1 WHERE " ORPHANED},
    };
    TRY(database->lock(database, LOCK_RECOVERY, failure));
    return requeue_by(database, steps, sizeof steps / sizeof *steps, failure);
}

enum error_code leases_recover(struct database *database, struct recovery *recovery,
                               struct failure *failure)
{
    bool needed = false;
    const struct query look = {
        "SELECT 1 FROM runners WHERE " DEAD " UNION ALL SELECT 1 FROM jobs WHERE " ORPHANED,
        SQL_PARAMETERS(sql_text(recovery->runner), sql_integer(recovery->sole_runner)),
        .on_row = sql_note_row, .context = &needed};
    TRY(database->run(database, &look, failure));
    return needed ? database->transact(database, recover, recovery, failure) : ERR_NONE;
}
