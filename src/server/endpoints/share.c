/* A request's own side of the gate: what it may take, why it is refused, and its sleep. */
#include "server/endpoints/gate_internal.h"

#include <math.h>
#include <semaphore.h>
#include <time.h>

enum { SMALL_OVERDRAFT = 4 << 20, FAVOURED_OVERDRAFT = 8 << 20 };

static const double CANCEL_CHECK_SECONDS = 0.05;

void share_open(struct share *share, struct gate *gate, const char *owner,
                const atomic_bool *cancelled, double patience)
{
    *share = (struct share){.budget = {.limit = gate->budget->limit,
                                       .whole = gate->budget,
                                       .overdraft = SMALL_OVERDRAFT,
                                       .overdraft_up_to = SMALL_SHARE},
                            .gate = gate,
                            .owner = owner,
                            .cancelled = cancelled,
                            .patience = patience};
    gate_enter(gate, share);
}

void share_favour(struct share *share)
{
    share->budget.overdraft = FAVOURED_OVERDRAFT;
}

void share_exempt(struct share *share)
{
    share->budget.overdraft = SIZE_MAX / 2;
}

size_t share_needs(const struct share *share)
{
    const size_t model_in_use = share->gate->budget->limit - share->budget.limit;
    return share->budget.wanted + model_in_use;
}

enum error_code share_check_size(const struct share *share, size_t needed, struct failure *failure)
{
    const double mebibyte = 1 << 20;
    const size_t limit = share->gate->budget->limit;
    if (needed <= limit)
        return ERR_NONE;
    return failure_set(failure, FAILURE_TOO_LARGE, "",
                       "This request needs at least %.1f MiB, and the memory limit is %.1f MiB. "
                       "Send a smaller or sparser problem, or raise --memory-limit.",
                       ceil(10 * (double)needed / mebibyte) / 10, (double)limit / mebibyte);
}

enum error_code share_check_refusal(const struct share *share, size_t needed,
                                    struct failure *failure)
{
    TRY(share_check_size(share, needed, failure));
    return share->budget.wanted > 0 ? ERR_NONE : fail_for_system_memory(failure);
}

enum error_code share_outcome(const struct share *share, struct failure *failure)
{
    if (share->granted)
        return ERR_NONE;
    if (*share->cancelled)
        return fail_for_shutdown(failure); /* a client that hung up reads nothing */
    return failure_set(failure, FAILURE_BUSY, "",
                       "Other requests hold the memory that this one needs, and it can wait no "
                       "longer. Try again shortly, or raise --memory-limit.");
}

struct sleeper {
    struct share *share;
    sem_t woken;
};

static void rouse(void *sleeper)
{
    sem_post(&((struct sleeper *)sleeper)->woken);
}

/* Whoever cancels the request may be waiting for this thread, and so reviews nothing. */
static void sleep_until_woken(void *context)
{
    struct sleeper *sleeper = context;
    for (;;) {
        const double until = clock_seconds() + CANCEL_CHECK_SECONDS;
        const struct timespec time = {(time_t)until, (long)(1e9 * (until - floor(until)))};
        if (sem_clockwait(&sleeper->woken, CLOCK_MONOTONIC, &time) == 0)
            return;
        if (*sleeper->share->cancelled)
            gate_review(sleeper->share->gate);
    }
}

enum error_code share_await(struct share *share, size_t needed, struct failure *failure)
{
    TRY(share_check_refusal(share, needed, failure));
    struct sleeper sleeper = {.share = share};
    sem_init(&sleeper.woken, 0, 0);
    share_park(share, (struct wish){needed, 0, true, rouse, &sleeper});
    pool_stand_aside(sleep_until_woken, &sleeper);
    /* The waker holds the lock until it has done with the semaphore. */
    pthread_mutex_lock(&share->gate->lock);
    sem_destroy(&sleeper.woken);
    pthread_mutex_unlock(&share->gate->lock);
    return share_outcome(share, failure);
}
