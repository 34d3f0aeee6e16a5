/* Shares of the memory budget, and waiting for it. */
#include "server/endpoints/gate.h"
#include "support/fixture.h"

#include <math.h>
#include <unistd.h>

enum { MIB = 1 << 20, LIMIT = 100 * MIB, CALLERS = 3 };

struct caller {
    struct share share;
    atomic_bool cancelled;
    bool woken;
};

static struct memory_budget budget;
static struct cache cache;
static struct gate gate;
static struct failure failure;
static struct caller callers[CALLERS];
static struct caller *const older = &callers[0], *const younger = &callers[1],
                            *const stranger = &callers[2];

static int open_gate(void **state)
{
    (void)state;
    budget = (struct memory_budget){.limit = LIMIT};
    cache_init(&cache, &budget, LIMIT / 4);
    gate_init(&gate, &budget, &cache, 2);
    for (struct caller *each = callers; each < callers + CALLERS; each++) {
        *each = (struct caller){0};
        share_open(&each->share, &gate, each == stranger ? "b" : "a", &each->cancelled, INFINITY);
    }
    return 0;
}

static bool reserve(struct caller *caller, size_t bytes)
{
    return budget_reserve(&caller->share.budget, bytes);
}

static void note_woken(void *caller)
{
    ((struct caller *)caller)->woken = true;
}

static void fail_and_park(struct caller *caller, size_t bytes)
{
    assert_false(reserve(caller, bytes));
    const size_t needed = share_needs(&caller->share);
    assert_int_equal(share_check_refusal(&caller->share, needed, &failure), ERR_NONE);
    share_park(&caller->share, (struct wish){.bytes = needed, .wake = note_woken, caller});
    assert_false(caller->woken);
}

static void only_a_requests_own_need_makes_it_too_large(void **state)
{
    (void)state;
    assert_true(reserve(older, 60 * MIB) && reserve(younger, 30 * MIB));
    assert_false(reserve(younger, 70 * MIB));
    budget_release(&older->share.budget, 60 * MIB); /* before anyone looks why */
    assert_int_equal(share_await(&younger->share, share_needs(&younger->share), &failure),
                     ERR_NONE);
    assert_false(reserve(younger, 71 * MIB));
    assert_int_equal(share_await(&younger->share, share_needs(&younger->share), &failure),
                     ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_TOO_LARGE);
    assert_non_null(strstr(failure.error.message, "101.0 MiB"));
}

static void freed_memory_goes_to_the_oldest_alone(void **state)
{
    (void)state;
    assert_true(reserve(stranger, 90 * MIB));
    fail_and_park(younger, 60 * MIB);
    fail_and_park(older, 60 * MIB);
    budget_release(&stranger->share.budget, 90 * MIB);
    gate_review(&gate);
    assert_true(older->share.granted && !younger->woken);
    younger->cancelled = true;
    gate_review(&gate);
    assert_true(younger->woken && !younger->share.granted);
}

static void of_two_that_wait_for_each_other_the_younger_goes(void **state)
{
    (void)state;
    assert_true(reserve(older, 40 * MIB) && reserve(younger, 40 * MIB));
    fail_and_park(older, 40 * MIB);
    fail_and_park(younger, 40 * MIB);
    for (; !younger->woken && !older->woken; usleep(10000))
        gate_review(&gate);
    assert_int_equal(share_outcome(&younger->share, &failure), ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_BUSY);
    budget_release(&younger->share.budget, 40 * MIB);
    gate_review(&gate);
    assert_true(older->share.granted);
}

static void only_small_requests_overdraw(void **state)
{
    (void)state;
    assert_true(reserve(stranger, LIMIT));
    assert_true(reserve(older, MIB));
    assert_false(reserve(older, 1));
    assert_int_equal(budget_available(&younger->share.budget), 0);
}

static void each_owners_large_bodies_take_turns(void **state)
{
    (void)state;
    assert_true(share_take_turn(&older->share, 90 * MIB));
    assert_true(share_take_turn(&stranger->share, 90 * MIB));
    assert_true(share_could_take_turn(&younger->share, 5 * MIB));
    assert_false(share_take_turn(&younger->share, 20 * MIB));
    share_park(&younger->share, (struct wish){.weight = 20 * MIB, .wake = note_woken, younger});
    share_weigh(&older->share, 0);
    assert_true(younger->share.granted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_a_requests_own_need_makes_it_too_large, open_gate),
        cmocka_unit_test_setup(freed_memory_goes_to_the_oldest_alone, open_gate),
        cmocka_unit_test_setup(of_two_that_wait_for_each_other_the_younger_goes, open_gate),
        cmocka_unit_test_setup(only_small_requests_overdraw, open_gate),
        cmocka_unit_test_setup(each_owners_large_bodies_take_turns, open_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
