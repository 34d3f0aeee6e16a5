/* Shares that wait for memory which nothing would ever free, and the way out. */
#include "server/endpoints/gate_internal.h"

#include <math.h>
#include <sys/param.h>

static const double DEADLOCK_SECONDS = 0.5;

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
        census->least_lack = MIN(census->least_lack, share_lack(share));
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
void break_deadlock(struct gate *gate, double now)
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
        share_wake(census.last_blocker, false);
    for (; wait_for_each_other(gate, &census); census = take_census(gate))
        share_wake(census.largest, false);
}
