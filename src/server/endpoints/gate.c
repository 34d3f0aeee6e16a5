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

static bool awaits_turn(const struct share *share)
{
    return share->waiting && share->wish.weight > 0;
}

/* Those that overtake the oldest body that waits leave room for it, or it could wait for ever. */
static bool has_turn(const struct share *share, size_t size)
{
    const struct gate *gate = share->gate;
    size_t all = 0, overtaken = 0, overtaking = 0;
    bool older = true;
    for (EACH_SHARE(gate)) {
        older &= each != share;
        if ((each->weight == 0 && !awaits_turn(each)) || strcmp(each->owner, share->owner) != 0)
            continue;
        if (older && overtaken == 0 && awaits_turn(each))
            overtaken = weight_of(gate, each->wish.weight);
        all += each->weight;
        overtaking += overtaken > 0 ? each->weight : 0;
    }
    return MAX(all, overtaken + overtaking) + weight_of(gate, size) <= gate->budget->limit / 4;
}

static size_t excess(size_t amount, size_t over)
{
    return amount > over ? amount - over : 0;
}

/* What a share that waits for memory has to find. */
static size_t lack_of(const struct share *share)
{
    const size_t most = excess(share->gate->budget->limit, RETRY_OVERDRAFT);
    return excess(MIN(share->wish.bytes, most), share->budget.used);
}

/* Cached models give way, if that would help. */
static bool fits(const struct share *share)
{
    struct gate *gate = share->gate;
    size_t missing = lack_of(share);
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
    share->patience -= clock_seconds() - share->waiting_since;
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
    if (granted || *share->cancelled || now - share->waiting_since >= share->patience)
        wake(share, granted);
}

/* Who holds the memory. */
struct census {
    size_t held_by_waiting, held_by_queued;
    size_t least_lack;           /* among those that wait for memory, or SIZE_MAX */
    struct share *largest;       /* that waits; of equals, the youngest */
    struct share *last_blocker;  /* the youngest request that waits on a worker's thread */
    struct work *largest_queued; /* or NULL if the queues hold nothing */
    bool large_one_runs;         /* or is being sent or read */
};

static void count_waiting(struct census *census, struct share *share)
{
    census->held_by_waiting += share->budget.used;
    if (!awaits_turn(share))
        census->least_lack = MIN(census->least_lack, lack_of(share));
    if (!census->largest || share->budget.used >= census->largest->budget.used)
        census->largest = share;
    if (share->wish.holds_thread && isfinite(share->patience)) /* no queue waits for a job's */
        census->last_blocker = share;
}

static struct census take_census(struct gate *gate)
{
    struct census census = {.least_lack = SIZE_MAX};
    size_t most_queued = 0;
    for (EACH_SHARE(gate)) {
        const size_t held = each->budget.used;
        struct work *queued = each->queued;
        if (each->waiting) {
            count_waiting(&census, each);
        } else if (queued) {
            census.held_by_queued += held;
            census.largest_queued = held > most_queued ? queued : census.largest_queued;
            most_queued = MAX(most_queued, held);
        } else {
            census.large_one_runs |= MAX(held, each->promised) > SMALL_SHARE;
        }
    }
    return census;
}

static bool wait_for_each_other(const struct gate *gate, const struct census *census)
{
    return census->least_lack != SIZE_MAX &&
           census->least_lack + census->held_by_waiting > gate->budget->limit;
}

/* Whether those who wait need the memory of a queued request, and nothing else will make room. */
static bool wait_for_queued(const struct gate *gate, const struct census *census)
{
    return census->least_lack != SIZE_MAX && !census->large_one_runs && census->largest_queued &&
           census->least_lack + census->held_by_waiting + census->held_by_queued >
               gate->budget->limit;
}

/* A queued request that is in the way starts out of turn, if need be on the thread of one that
 * waits. Of those that wait for each other, enough go at once: a job that goes is soon back. */
static void break_deadlock(struct gate *gate, double now)
{
    struct census census = take_census(gate);
    const bool mutual = wait_for_each_other(gate, &census);
    const bool stuck = mutual || (wait_for_queued(gate, &census) &&
                                  !pool_expedite(census.largest_queued) && census.last_blocker);
    gate->stuck_since = stuck ? fmin(gate->stuck_since, now) : INFINITY;
    if (!stuck || now <= gate->stuck_since + DEADLOCK_SECONDS)
        return;
    gate->stuck_since = INFINITY;
    if (!mutual)
        wake(census.last_blocker, false);
    for (; wait_for_each_other(gate, &census); census = take_census(gate))
        wake(census.largest, false);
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
                            .patience = patience};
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
    pthread_mutex_lock(&gate->lock);
    const bool crowded =
        !wish.holds_thread && parked_uploads(gate, share->owner) >= gate->most_parked;
    share->waiting_since = clock_seconds();
    share->wish = wish;
    share->promised = 0;
    share->waiting = true;
    gate->waiting++;
    review(gate);
    if (crowded && share->waiting)
        wake(share, false);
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
