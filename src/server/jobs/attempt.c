#include "server/jobs/attempt.h"

#include "server/base/log.h"
#include "server/endpoints/execute.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/metrics.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"
#include "server/jobs/envelope.h"
#include "server/store/claims.h"

#include <stdio.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 250000, MOST_REFUSALS = 5 };

void attempt_init(struct attempt *attempt, const struct service *service, const struct job *job)
{
    *attempt = (struct attempt){.service = service,
                                .job = *job,
                                .began = clock_seconds(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .result = buffer_create(&attempt->share.budget),
                                .model.document = buffer_create(&attempt->share.budget)};
}

/* A solver leaves at zero what it does not measure. */
static double if_measured(double value)
{
    return value != 0 ? value : NAN;
}

/* The solver only leaves a note. The runner writes it to the store at its own pace. */
static void note_progress(void *listener, const struct progress *progress)
{
    struct attempt *attempt = listener;
    pthread_mutex_lock(&attempt->lock);
    attempt->progress = (struct progress){progress->iteration, if_measured(progress->objective),
                                          if_measured(progress->gap)};
    attempt->reports++;
    pthread_mutex_unlock(&attempt->lock);
}

int attempt_snapshot(struct attempt *attempt, struct job *job)
{
    pthread_mutex_lock(&attempt->lock);
    const struct progress progress = attempt->progress;
    const int reports = attempt->reports;
    pthread_mutex_unlock(&attempt->lock);
    *job = attempt->job;
    struct buffer json = buffer_outside_budget();
    schema_write(&progress_schema, &progress, &(struct writer){.out = &json});
    if (reports > 0 && buffer_terminate(&json))
        (void)snprintf(job->progress, sizeof job->progress, "%s", json.data);
    buffer_free(&json);
    return reports;
}

static enum error_code load(struct attempt *attempt, struct request *request,
                            struct envelope *envelope)
{
    const struct service *service = attempt->service;
    if (!request->endpoint)
        return failure_set(&attempt->failure, FAILURE_INTERNAL, "",
                           "This release has no route %s. Send the job to a newer one.",
                           attempt->job.route);
    for (;;) {
        const enum error_code code = claims_read_request(
            service->database, &attempt->job, &request->body, &envelope->text, &attempt->failure);
        if (code == ERR_NONE)
            envelope_open(envelope, request);
        if (code != ERR_MEMORY)
            return code;
        buffer_free(&request->body);
        buffer_free(&envelope->text);
        TRY(share_await(&attempt->share, share_needs(&attempt->share), &attempt->failure));
    }
}

void attempt_solve(struct attempt *attempt)
{
    const struct job *job = &attempt->job;
    share_open(&attempt->share, attempt->service->gate, job->owner, &attempt->cancelled, INFINITY);
    struct request request = {.endpoint = route_solver_at(job->route),
                              .share = &attempt->share,
                              .body = buffer_create(&attempt->share.budget),
                              .received = clock_seconds() -
                                          1e-6 * fmax(0, (double)(job->started - job->created)),
                              .report = note_progress,
                              .listener = attempt,
                              .model_out = &attempt->model};
    struct envelope envelope = {.text = buffer_create(&attempt->share.budget)};
    const enum error_code code = load(attempt, &request, &envelope);
    if (code == ERR_NONE &&
        execute(attempt->service, &request, &attempt->result, &attempt->failure))
        attempt->ending = ATTEMPT_SUCCEEDED;
    else if (code != ERR_CANCELLED && attempt->failure.kind != FAILURE_UNAVAILABLE)
        attempt->ending = ATTEMPT_REFUSED;
    attempt->status = request.status;
    buffer_free(&request.body);
    buffer_free(&envelope.text);
}

static void record_end(const struct attempt *attempt, enum job_state state)
{
    struct log_record record;
    metrics_count_job(attempt->service->metrics, state);
    log_begin(&record, "job");
    log_text(&record, "job", attempt->job.id);
    log_text(&record, "route", attempt->job.route);
    log_text(&record, "caller", *attempt->job.owner ? attempt->job.owner : NULL);
    log_text(&record, "state", JOB_STATE_NAMES[state]);
    log_text(&record, "solver_status", attempt->status);
    log_seconds(&record, "seconds", clock_seconds() - attempt->began);
    log_end(&record);
}

/* Waits while the store is away. One that takes the job's progress each time, but never its
 * outcome, is not away: a limit of its own may stand in the way. */
static bool store_ending(struct attempt *attempt, struct job_ending *ending,
                         struct failure *failure)
{
    struct database *database = attempt->service->database;
    *failure = (struct failure){.kind = FAILURE_UNAVAILABLE};
    for (int tries = 0, refusals = 0;
         claims_finish(database, ending, failure) != ERR_NONE && !attempt->cancelled; tries++) {
        if (refusals == MOST_REFUSALS)
            failure->kind = FAILURE_INTERNAL;
        if (failure->kind != FAILURE_UNAVAILABLE)
            return false;
        if (tries == 0)
            log_line("job %s waits to store its outcome. %s", ending->job->id,
                     failure->error.message);
        usleep(RETRY_MICROSECONDS);
        const bool answers = claims_report(database, ending->job, &(struct failure){0}) == ERR_NONE;
        refusals = answers ? refusals + 1 : 0;
    }
    return true;
}

/* False if the store itself refuses, as when it is full. */
static bool commit(struct attempt *attempt, enum job_state state, const struct buffer *outcome,
                   struct failure *failure)
{
    const bool has_model = attempt->model.document.size > 0;
    struct job job;
    attempt_snapshot(attempt, &job);
    struct job_ending ending = {&job,
                                state,
                                outcome,
                                has_model ? &attempt->model : NULL,
                                &attempt->service->policy,
                                .committed = false};
    if (!store_ending(attempt, &ending, failure))
        return false;
    if (ending.committed)
        record_end(attempt, state);
    return true;
}

/* On a disk too full even for this, it waits: running the job again would gain nothing. */
static void commit_failure(struct attempt *attempt)
{
    if (attempt->failure.kind >= FAILURE_INTERNAL)
        log_line("job %s failed. %s", attempt->job.id, attempt->failure.error.message);
    struct buffer error = buffer_outside_budget();
    problem_write(&attempt->failure, &(struct writer){.out = &error});
    while (buffer_status(&error) == ERR_NONE &&
           !commit(attempt, JOB_FAILED, &error, &(struct failure){0}))
        usleep(RETRY_MICROSECONDS);
    buffer_free(&error);
}

/* It stood in the way of others that wait for memory, who can now go on. */
static void wait_for_memory(struct attempt *attempt)
{
    usleep(RETRY_MICROSECONDS);
    claims_hand_back(attempt->service->database, &attempt->job, &(struct failure){0});
}

void attempt_conclude(struct attempt *attempt)
{
    if (attempt->ending == ATTEMPT_SUCCEEDED &&
        !commit(attempt, JOB_SUCCEEDED, &attempt->result, &attempt->failure))
        attempt->ending = ATTEMPT_REFUSED;
    buffer_free(&attempt->result);
    buffer_free(&attempt->model.document);
    share_close(&attempt->share);
    if (attempt->ending == ATTEMPT_REFUSED && attempt->failure.kind == FAILURE_BUSY)
        wait_for_memory(attempt);
    else if (attempt->ending == ATTEMPT_REFUSED)
        commit_failure(attempt);
}
