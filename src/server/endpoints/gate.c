#include "server/endpoints/gate.h"

#include <math.h>
#include <semaphore.h>
#include <sys/param.h>
#include <time.h>

enum {
    SMALL_SHARE = 1 << 20,
    SMALL_OVERDRAFT = 4 << 20,
    FAVOURED_OVERDRAFT = 8 << 20,
    /* A busy daemon always holds a little, for which a huge request would wait for ever. */
    RETRY_OVERDRAFT = 1 << 20,
};

static const double PROMISE_SECONDS = 2, DEADLOCK_SECONDS = 0.5, CANCEL_CHECK_SECONDS = 0.05;

#define EACH_SHARE(gate)                                     \
    struct share *each = TAILQ_FIRST(&(gate)->oldest_first); \
    each;                                                    \
    each = TAILQ_NEXT(each, link)

void gate_init(struct gate *gate, struct memory_budget *budget, struct cache *cache,
               int most_parked)
{
    *gate = (struct gate){budget, cache, most_parked, PTHREAD_MUTEX_INITIALIZER,
                          .stuck_since = INFINITY};
    TAILQ_INIT(&gate->oldest_first);
}

/* An owner has a quarter of the memory for bodies. One body counts for at most three quarters of
 * that, so a huge one leaves room for those of middle size. */
static size_t weight_of(const struct gate *gate, size_t size)
{
    return MIN(size, gate->budget->limit / 16 * 3);
}

static bool has_turn(const struct share *share, size_t size)
{
    const struct gate *gate = share->gate;
    size_t total = weight_of(gate, size);
    for (EACH_SHARE(gate)) {
        if (each->weight > 0 && strcmp(each->owner, share->owner) == 0)
            total += each->weight;
    }
    return total <= gate->budget->limit / 4;
}

static size_t excess(size_t amount, size_t over)
{
    return amount > over ? amount - over : 0;
}

/* Cached models give way, if that would help. */
static bool fits(const struct share *share)
{
    struct gate *gate = share->gate;
    const size_t bytes = MIN(share->wish.bytes, excess(gate->budget->limit, RETRY_OVERDRAFT));
    size_t missing = excess(bytes, share->budget.used);
    for (EACH_SHARE(gate)) {
        missing += excess(each->promised, each->budget.used);
    }
    const size_t shortfall = excess(missing, budget_available(gate->budget));
    if (shortfall > 0 && shortfall <= cache_bytes(gate->cache))
        cache_shed(gate->cache);
    return missing <= budget_available(gate->budget);
}

static void wake(struct share *share, bool granted)
{
    if (granted && share->wish.weight > 0) {
        share->weight = weight_of(share->gate, share->wish.weight);
    } else if (granted) {
        share->promised = share->wish.bytes;
        share->promised_until = clock_seconds() + PROMISE_SECONDS;
        share->budget.overdraft = RETRY_OVERDRAFT;
        share->budget.overdraft_up_to = SIZE_MAX;
    }
    share->budget.wanted = 0;
    share->granted = granted;
    share->waiting = false;
    share->gate->waiting--;
    share->wish.wake(share->wish.context);
}

static void decide(struct share *share, double now)
{
    const size_t weight = share->wish.weight;
    const bool granted = !*share->cancelled && (weight ? has_turn(share, weight) : fits(share));
    if (granted || *share->cancelled || now >= share->deadline)
        wake(share, granted);
}

/* If only those who wait hold much memory, none will come free. One of them that only lacks a
 * worker gets one. Failing that, the youngest that is in the way, by its memory or by its thread,
 * has to go. */
static void break_deadlock(struct gate *gate, double now)
{
    struct share *youngest = NULL;
    struct work *holder = NULL;
    bool moving = false;
    for (EACH_SHARE(gate)) {
        const bool large = MAX(each->budget.used, each->promised) > SMALL_SHARE;
        struct work *queued = each->queued;
        moving |= large && !each->waiting && !queued;
        if (large && !holder)
            holder = queued;
        if (each->waiting && (large || each->wish.holds_thread))
            youngest = each;
    }
    if (youngest && holder && !moving)
        moving = pool_expedite(holder);
    gate->stuck_since = moving || !youngest ? INFINITY : fmin(gate->stuck_since, now);
    if (youngest && now > gate->stuck_since + DEADLOCK_SECONDS) {
        wake(youngest, false);
        gate->stuck_since = INFINITY;
    }
}

static void review(struct gate *gate)
{
    if (gate->waiting == 0) {
        gate->stuck_since = INFINITY;
        return;
    }
    const double now = clock_seconds();
    for (EACH_SHARE(gate)) {
        if (now > each->promised_until)
            each->promised = 0;
        if (each->waiting)
            decide(each, now);
    }
    break_deadlock(gate, now);
}

void gate_review(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    review(gate);
    pthread_mutex_unlock(&gate->lock);
}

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
                            .patience = patience,
                            .deadline = INFINITY};
    pthread_mutex_lock(&gate->lock);
    TAILQ_INSERT_TAIL(&gate->oldest_first, share, link);
    pthread_mutex_unlock(&gate->lock);
}

void share_close(struct share *share)
{
    struct gate *gate = share->gate;
    pthread_mutex_lock(&gate->lock);
    TAILQ_REMOVE(&gate->oldest_first, share, link);
    if (share->weight > 0 || share->promised > 0)
        review(gate);
    pthread_mutex_unlock(&gate->lock);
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

enum error_code fail_for_system_memory(struct failure *failure)
{
    return failure_set(failure, FAILURE_TOO_LARGE, "",
                       "The system refused memory that the limit allows. Send a smaller problem, "
                       "or lower --memory-limit to what the machine has.");
}

enum error_code share_check_refusal(const struct share *share, size_t needed,
                                    struct failure *failure)
{
    TRY(share_check_size(share, needed, failure));
    return share->budget.wanted > 0 ? ERR_NONE : fail_for_system_memory(failure);
}

static int parked_uploads(const struct gate *gate, const char *owner)
{
    int count = 0;
    for (EACH_SHARE(gate)) {
        count += each->waiting && !each->wish.holds_thread && strcmp(each->owner, owner) == 0;
    }
    return count;
}

void share_park(struct share *share, struct wish wish)
{
    struct gate *gate = share->gate;
    const double now = clock_seconds();
    pthread_mutex_lock(&gate->lock);
    const bool crowded =
        !wish.holds_thread && parked_uploads(gate, share->owner) >= gate->most_parked;
    share->deadline = crowded ? now : fmin(share->deadline, now + share->patience);
    share->wish = wish;
    share->promised = 0;
    share->waiting = true;
    gate->waiting++;
    review(gate);
    pthread_mutex_unlock(&gate->lock);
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

bool share_could_take_turn(struct share *share, size_t size)
{
    pthread_mutex_lock(&share->gate->lock);
    const bool free_now = has_turn(share, size);
    pthread_mutex_unlock(&share->gate->lock);
    return free_now;
}

bool share_take_turn(struct share *share, size_t size)
{
    pthread_mutex_lock(&share->gate->lock);
    const bool taken = has_turn(share, size);
    if (taken)
        share->weight = weight_of(share->gate, size);
    pthread_mutex_unlock(&share->gate->lock);
    return taken;
}

void share_weigh(struct share *share, size_t size)
{
    if (share->weight == 0)
        return;
    pthread_mutex_lock(&share->gate->lock);
    share->weight = weight_of(share->gate, size);
    share->promised = 0;
    review(share->gate);
    pthread_mutex_unlock(&share->gate->lock);
}
