#include "server/jobs/crew.h"

#include "server/jobs/attempt.h"
#include "server/store/claims.h"
#include "server/work/pool.h"

#include <stdlib.h>

struct seat {
    struct work work; /* first, so that the pool's pointer is one to the seat */
    struct crew *crew;
    atomic_bool taken;
    int reports_written;
    struct attempt attempt;
};

struct crew {
    const struct service *service;
    const char *runner;
    void (*on_vacancy)(void *context);
    void *context;
    struct pool *pool;
    struct claims claimed;
    pthread_mutex_t lock; /* keeps crew_cancel() off a seat that is being filled */
    int size;
    struct seat seats[];
};

static void solve(struct work *work)
{
    attempt_solve(&((struct seat *)work)->attempt);
}

static void conclude(struct work *work)
{
    struct seat *seat = (struct seat *)work;
    const struct crew *crew = seat->crew;
    attempt_conclude(&seat->attempt);
    seat->taken = false;
    crew->on_vacancy(crew->context);
}

struct crew *crew_create(const struct service *service, const char *runner,
                         void (*on_vacancy)(void *context), void *context)
{
    const int size = service->cores->total + POOL_GUESTS;
    struct crew *crew = calloc(1, sizeof *crew + size * sizeof(struct seat));
    if (!crew)
        return NULL;
    *crew = (struct crew){service,
                          runner,
                          on_vacancy,
                          context,
                          pool_create(service->cores, POOL_GUESTS),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .size = size};
    crew->claimed =
        (struct claims){.limit = size + 1, .jobs = calloc(size + 1, sizeof(struct job))};
    if (crew->pool && crew->claimed.jobs)
        return crew;
    crew_free(crew);
    return NULL;
}

int crew_busy(const struct crew *crew)
{
    int busy = 0;
    for (int k = 0; k < crew->size; k++)
        busy += crew->seats[k].taken;
    return busy;
}

static enum vacancy vacancy_in(const struct crew *crew)
{
    const int busy = crew_busy(crew);
    if (busy == 0)
        return VACANCY_ALONE;
    return busy < crew->service->cores->total ? VACANCY_BESIDE_OTHERS : VACANCY_FOR_GUEST;
}

/* NULL if all are taken, or if a job has the crew to itself. */
static struct seat *find_seat(struct crew *crew)
{
    struct seat *vacant = NULL;
    for (struct seat *seat = crew->seats; seat < crew->seats + crew->size; seat++) {
        if (!seat->taken)
            vacant = seat;
        else if (seat->attempt.job.alone)
            return NULL;
    }
    return vacant;
}

static void start(struct crew *crew, struct seat *seat, const struct job *job)
{
    struct work work = {.run = solve, .finish = conclude};
    if (pool_admit(crew->pool, job->owner, &work) != ADMITTED)
        return;
    pthread_mutex_lock(&crew->lock);
    *seat = (struct seat){work, crew, .taken = true};
    attempt_init(&seat->attempt, crew->service, job);
    pthread_mutex_unlock(&crew->lock);
    pool_submit(crew->pool, &seat->work);
}

enum error_code crew_fill(struct crew *crew, struct failure *failure)
{
    /* Bounded, so that a stream of short jobs does not keep the runner from its lease. */
    for (int k = 0; k < crew->size; k++) {
        struct seat *seat = find_seat(crew);
        struct job job = {0};
        if (seat)
            TRY(claims_take(crew->service->database, crew->runner, vacancy_in(crew), &job,
                            failure));
        if (!*job.id)
            break;
        start(crew, seat, &job);
    }
    return ERR_NONE;
}

static bool works_on(const struct seat *seat, const struct job *job)
{
    return seat->taken && seat->attempt.job.attempt == job->attempt &&
           strcmp(seat->attempt.job.id, job->id) == 0;
}

static void stop_if_unclaimed(struct seat *seat, const struct claims *claimed)
{
    for (int k = 0; k < claimed->count; k++)
        if (works_on(seat, &claimed->jobs[k]))
            return;
    seat->attempt.cancelled = true;
}

static enum error_code hand_back_if_unattended(struct crew *crew, const struct job *job,
                                               struct failure *failure)
{
    for (int k = 0; k < crew->size; k++)
        if (works_on(&crew->seats[k], job))
            return ERR_NONE;
    return claims_hand_back(crew->service->database, job, failure);
}

enum error_code crew_reconcile(struct crew *crew, struct failure *failure)
{
    struct claims *claimed = &crew->claimed;
    TRY(claims_list(crew->service->database, crew->runner, claimed, failure));
    const bool complete = claimed->count < claimed->limit;
    for (int k = 0; complete && k < crew->size; k++)
        stop_if_unclaimed(&crew->seats[k], claimed);
    for (int k = 0; k < claimed->count; k++)
        TRY(hand_back_if_unattended(crew, &claimed->jobs[k], failure));
    return ERR_NONE;
}

enum error_code crew_report(struct crew *crew, struct failure *failure)
{
    for (struct seat *seat = crew->seats; seat < crew->seats + crew->size; seat++) {
        struct job job;
        if (!seat->taken)
            continue;
        const int reports = attempt_snapshot(&seat->attempt, &job);
        if (reports != seat->reports_written)
            TRY(claims_report(crew->service->database, &job, failure));
        seat->reports_written = reports;
    }
    return ERR_NONE;
}

void crew_cancel(struct crew *crew, const char *id)
{
    pthread_mutex_lock(&crew->lock);
    for (struct seat *seat = crew->seats; seat < crew->seats + crew->size; seat++)
        if (!id || strcmp(seat->attempt.job.id, id) == 0)
            seat->attempt.cancelled = true;
    pthread_mutex_unlock(&crew->lock);
}

void crew_dismiss(struct crew *crew)
{
    crew_cancel(crew, NULL);
    pool_join(crew->pool);
}

void crew_free(struct crew *crew)
{
    if (!crew)
        return;
    pool_free(crew->pool);
    free(crew->claimed.jobs);
    free(crew);
}
