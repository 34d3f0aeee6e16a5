#include "server/jobs/runner.h"

#include "server/base/log.h"
#include "server/endpoints/metrics.h"
#include "server/endpoints/problem.h"
#include "server/jobs/crew.h"
#include "server/store/leases.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { BEAT_MILLISECONDS = 500, RENEWALS_PER_LEASE = 4, COMPLAINT_SECONDS = 60 };

/* The sole runner of a store needs no renewals, so an idle daemon writes nothing. */
static const int64_t LIFELONG_SECONDS = (int64_t)100 * 365 * 24 * 3600;

struct runner {
    const struct service *service;
    struct job_changes *changes;
    struct crew *crew;
    char id[ID_SIZE];
    int64_t lease_seconds;
    double next_renewal, next_beat, next_complaint; /* on clock_seconds() */
    _Atomic double next_recovery;
    atomic_bool stopping;
    int wake_event;
    pthread_t thread;
};

static void wake(void *context)
{
    eventfd_write(((struct runner *)context)->wake_event, 1);
}

/* While the database was away nobody could renew, so all get a lease's time to do it. */
static void postpone_recovery(struct runner *runner)
{
    if (runner->service->database->shared)
        runner->next_recovery = clock_seconds() + (double)runner->lease_seconds;
}

static void hear(void *context, enum notice notice, const char *id)
{
    struct runner *runner = context;
    if (notice == NOTICE_MODEL_DELETED) {
        cache_remove(runner->service->cache, id);
        return;
    }
    if (notice == NOTICE_RECONNECTED) {
        cache_remove_all(runner->service->cache);
        postpone_recovery(runner);
    }
    if (notice == NOTICE_JOB_WITHDRAWN)
        crew_cancel(runner->crew, id);
    changes_note(runner->changes, id);
    if (notice != NOTICE_JOB_CHANGED)
        wake(runner);
}

static enum error_code renew_lease(struct runner *runner, struct failure *failure)
{
    const double now = clock_seconds();
    if (now < runner->next_renewal)
        return ERR_NONE;
    const enum error_code code =
        leases_renew(runner->service->database, runner->id, runner->lease_seconds, failure);
    if (code == ERR_NONE)
        runner->next_renewal = now + (double)runner->lease_seconds / RENEWALS_PER_LEASE;
    else
        postpone_recovery(runner);
    return code;
}

static enum error_code recover(struct runner *runner, struct failure *failure)
{
    const struct service *service = runner->service;
    if (clock_seconds() < runner->next_recovery)
        return ERR_NONE;
    struct failure poison;
    failure_set(&poison, FAILURE_INTERNAL, "",
                "The daemon crashed or stopped answering %d times while this was the only job it "
                "ran, so the job is not tried again. If memory ran out, lower --memory-limit or "
                "send a smaller problem; otherwise please report it.",
                MAX_CRASHES_ALONE);
    struct buffer error = buffer_outside_budget();
    problem_write(&poison, &(struct writer){.out = &error});
    struct recovery recovery = {runner->id, !service->database->shared, &error, &service->policy};
    enum error_code code = buffer_status(&error);
    if (code == ERR_NONE)
        code = leases_recover(service->database, &recovery, failure);
    buffer_free(&error);
    if (code == ERR_NONE && recovery.sole_runner)
        runner->next_recovery = INFINITY;
    return code;
}

static void complain_if(struct runner *runner, enum error_code code, const struct failure *failure)
{
    if (code != ERR_INVALID || clock_seconds() < runner->next_complaint)
        return;
    log_line("jobs are held up. %s", failure->error.message);
    runner->next_complaint = clock_seconds() + COMPLAINT_SECONDS;
}

/* A scrape then never waits for the store. */
static enum error_code measure_jobs(struct runner *runner, struct failure *failure)
{
    int64_t queued = 0;
    runner->service->metrics->jobs_running = crew_busy(runner->crew);
    TRY(jobs_count_queued(runner->service->database, &queued, failure));
    runner->service->metrics->jobs_queued = queued;
    return ERR_NONE;
}

/* No chore depends on another's success: on a full disk, it is expiry that makes room. */
static void beat(struct runner *runner)
{
    struct failure failure = {0};
    complain_if(runner, renew_lease(runner, &failure), &failure);
    complain_if(runner, crew_reconcile(runner->crew, &failure), &failure);
    complain_if(runner, recover(runner, &failure), &failure);
    complain_if(runner, crew_report(runner->crew, &failure), &failure);
    complain_if(runner, jobs_expire(runner->service->database, &failure), &failure);
    complain_if(runner, measure_jobs(runner, &failure), &failure);
    runner->next_beat = clock_seconds() + 1e-3 * BEAT_MILLISECONDS;
}

static void await_work(struct runner *runner)
{
    struct pollfd event = {.fd = runner->wake_event, .events = POLLIN};
    const double seconds = fmax(0, runner->next_beat - clock_seconds());
    if (poll(&event, 1, (int)ceil(1e3 * seconds)) > 0)
        eventfd_read(runner->wake_event, &(eventfd_t){0});
}

static void *run_until_stopped(void *argument)
{
    struct runner *runner = argument;
    for (; !runner->stopping; await_work(runner)) {
        struct failure failure = {0};
        if (clock_seconds() >= runner->next_beat)
            beat(runner);
        complain_if(runner, crew_fill(runner->crew, &failure), &failure);
    }
    return NULL;
}

struct runner *runner_start(const struct service *service, int64_t lease_seconds,
                            struct job_changes *changes)
{
    struct database *database = service->database;
    struct runner *runner = malloc(sizeof *runner);
    if (!runner)
        return NULL;
    *runner = (struct runner){.service = service,
                              .changes = changes,
                              .lease_seconds = database->shared ? lease_seconds : LIFELONG_SECONDS,
                              .wake_event = eventfd(0, EFD_CLOEXEC)};
    id_create(runner->id);
    postpone_recovery(runner); /* the database may only just have come back */
    runner->crew = crew_create(service, runner->id, wake, runner);
    if (runner->crew && runner->wake_event >= 0) {
        database->subscribe(database, (struct subscriber){hear, runner});
        if (pthread_create(&runner->thread, NULL, run_until_stopped, runner) == 0)
            return runner;
    }
    runner_free(runner);
    return NULL;
}

void runner_stop(struct runner *runner)
{
    struct failure failure = {0};
    runner->stopping = true;
    wake(runner);
    pthread_join(runner->thread, NULL);
    crew_dismiss(runner->crew);
    runner->service->metrics->jobs_running = 0;
    if (leases_resign(runner->service->database, runner->id, &failure) != ERR_NONE)
        log_line("any running jobs will be retried as after a crash. %s", failure.error.message);
}

void runner_free(struct runner *runner)
{
    struct database *database = runner->service->database;
    database->subscribe(database, (struct subscriber){0});
    crew_free(runner->crew);
    close(runner->wake_event);
    free(runner);
}
