#include "server/endpoints/gate_internal.h"

#include <math.h>
#include <sys/param.h>

/* A busy daemon always holds a little, for which a huge request would wait for ever. */
enum { RETRY_OVERDRAFT = 1 << 20 };
enum { REMEMBERED_OWNERS = 32 };

static const double PROMISE_SECONDS = 2;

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

size_t share_lack(const struct share *share)
{
    const size_t most = excess(share->gate->budget->limit, RETRY_OVERDRAFT);
    return excess(MIN(share->wish.bytes, most), share->budget.used);
}

/* Cached models give way, if that would help. */
static bool fits(const struct share *share)
{
    struct gate *gate = share->gate;
    size_t missing = share_lack(share);
    for (EACH_SHARE(gate)) {
        missing += excess(each->promised, each->budget.used);
    }
    const size_t shortfall = excess(missing, budget_available(gate->budget));
    if (shortfall > 0 && shortfall <= cache_bytes(gate->cache))
        cache_shed(gate->cache);
    return missing <= budget_available(gate->budget);
}

void share_wake(struct share *share, bool granted)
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

/* The lightest body of each owner that one review has denied a turn. A younger one that is no
 * lighter gets none either, which keeps a review of many bodies from being quadratic. */
struct denials {
    int count;
    struct denial {
        const char *owner;
        size_t weight;
    } of[REMEMBERED_OWNERS];
};

static bool has_turn_after(struct denials *denials, const struct share *share)
{
    const size_t weight = weight_of(share->gate, share->wish.weight);
    int k = 0;
    while (k < denials->count && strcmp(denials->of[k].owner, share->owner) != 0)
        k++;
    if (k < denials->count && weight >= denials->of[k].weight)
        return false;
    if (has_turn(share, weight))
        return true;
    if (k < REMEMBERED_OWNERS) {
        denials->of[k] = (struct denial){share->owner, weight};
        denials->count += k == denials->count;
    }
    return false;
}

static void decide(struct share *share, struct denials *denials, double now)
{
    const bool granted =
        !*share->cancelled && (share->wish.weight ? has_turn_after(denials, share) : fits(share));
    if (granted || *share->cancelled || now - share->waiting_since >= share->patience)
        share_wake(share, granted);
}

static void review(struct gate *gate)
{
    if (gate->waiting == 0) {
        gate->stuck_since = INFINITY;
        return;
    }
    const double now = clock_seconds();
    struct denials denials = {0};
    for (EACH_SHARE(gate)) {
        if (now > each->promised_until)
            each->promised = 0;
        if (each->waiting)
            decide(each, &denials, now);
    }
    break_deadlock(gate, now);
}

void gate_review(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    review(gate);
    pthread_mutex_unlock(&gate->lock);
}

void gate_enter(struct gate *gate, struct share *share)
{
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
        share_wake(share, false);
    pthread_mutex_unlock(&gate->lock);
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
