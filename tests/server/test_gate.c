/* Shares of the memory budget, and waiting for it. */
#include "server/base/buffer.h"
#include "server/codec/gzip.h"
#include "server/endpoints/gate.h"
#include "support/fixture.h"

#include <math.h>
#include <semaphore.h>
#include <unistd.h>

enum { MIB = 1 << 20, LIMIT = 100 * MIB, CALLERS = 4 };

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
                            *const youngest = &callers[2], *const stranger = &callers[3];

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

static void a_deadlock_is_broken_at_one_who_causes_it(void **state)
{
    (void)state;
    assert_true(reserve(older, 50 * MIB) && reserve(younger, 40 * MIB));
    assert_true(reserve(stranger, 2 * MIB) && reserve(youngest, 2 * MIB));
    fail_and_park(older, 20 * MIB);
    fail_and_park(younger, 20 * MIB);
    fail_and_park(stranger, 20 * MIB);
    gate.stuck_since -= 1000;
    gate_review(&gate);
    assert_true(older->woken && !older->share.granted);
    assert_false(younger->woken || stranger->woken);
}

static void as_many_go_at_once_as_it_takes(void **state)
{
    (void)state;
    assert_true(reserve(older, 30 * MIB) && reserve(younger, 30 * MIB) &&
                reserve(stranger, 30 * MIB));
    fail_and_park(older, 60 * MIB);
    fail_and_park(younger, 60 * MIB);
    fail_and_park(stranger, 60 * MIB);
    gate.stuck_since -= 1000;
    gate_review(&gate);
    assert_true(!older->woken && younger->woken && stranger->woken);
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

static void those_that_overtake_a_body_leave_room_for_it(void **state)
{
    (void)state;
    assert_true(share_take_turn(&older->share, 10 * MIB));
    share_park(&younger->share, (struct wish){.weight = 90 * MIB, .wake = note_woken, younger});
    assert_false(share_take_turn(&youngest->share, 10 * MIB));
    assert_true(share_take_turn(&youngest->share, 5 * MIB));
    assert_true(share_take_turn(&stranger->share, 20 * MIB));
    share_weigh(&older->share, 0);
    assert_true(younger->share.granted);
}

static void memory_that_small_requests_hold_is_worth_waiting_for(void **state)
{
    (void)state;
    assert_true(reserve(stranger, MIB) && reserve(youngest, MIB) && reserve(older, 50 * MIB));
    fail_and_park(older, 49 * MIB);
    assert_true(isinf(gate.stuck_since));
    budget_release(&stranger->share.budget, MIB);
    gate_review(&gate);
    assert_true(older->share.granted);
}

static sem_t may_end;

static void await_end(struct work *work)
{
    (void)work;
    sem_wait(&may_end);
}

static void do_nothing(struct work *work)
{
    (void)work;
}

static void a_small_queued_request_in_the_way_goes_first(void **state)
{
    (void)state;
    struct core_budget cores = {1, 1};
    struct pool *pool = pool_create(&cores, 1);
    struct work running = {.run = await_end, .finish = do_nothing}, queued = running;
    sem_init(&may_end, 0, 0);
    for (int k = 0; k < 2; k++) {
        assert_int_equal(pool_admit(pool, "a", k ? &queued : &running), ADMITTED);
        pool_submit(pool, k ? &queued : &running);
    }
    while (pool_load_of(pool).running < 1)
        usleep(1000);
    assert_true(reserve(younger, MIB) && reserve(youngest, MIB) && reserve(older, 50 * MIB));
    younger->share.queued = youngest->share.queued = &queued;
    fail_and_park(older, 49 * MIB);
    for (; !older->woken && pool_load_of(pool).running < 2; usleep(1000))
        gate_review(&gate);
    assert_false(older->woken);
    sem_post(&may_end);
    sem_post(&may_end);
    pool_free(pool);
}

static void only_waiting_uses_up_patience(void **state)
{
    (void)state;
    enum { PATIENCE = 1000 };
    younger->share.patience = PATIENCE;
    assert_true(reserve(stranger, 90 * MIB));
    fail_and_park(younger, 20 * MIB);
    younger->share.waiting_since -= PATIENCE / 2.0;
    budget_release(&stranger->share.budget, 20 * MIB);
    gate_review(&gate);
    assert_true(younger->share.granted);

    younger->woken = false;
    younger->share.waiting_since -= 10 * PATIENCE; /* it runs, or is queued */
    fail_and_park(younger, 40 * MIB);
    younger->share.waiting_since -= PATIENCE / 2.0;
    gate_review(&gate);
    assert_true(younger->woken && !younger->share.granted);
}

static void a_buffer_on_overdraft_grows_in_few_steps(void **state)
{
    (void)state;
    struct buffer text = buffer_create(&older->share.budget);
    assert_true(budget_reserve(&stranger->share.budget, LIMIT));
    int steps = 0;
    while (text.size < MIB / 2) {
        const size_t before = text.capacity;
        buffer_append(&text, "0123456789", 10);
        assert_int_equal(buffer_status(&text), ERR_NONE);
        steps += text.capacity != before;
    }
    assert_in_range(steps, 1, 2000);
    buffer_free(&text);
}

static void what_is_not_gzip_claims_no_turn(void **state)
{
    (void)state;
    assert_int_equal(gzip_claimed_size((struct text){"{\"q\": [1]}", 10}), 0);
    assert_int_equal(gzip_claimed_size((struct text){"\x1f\x8b..\0\0\x10\0", 8}), MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_a_requests_own_need_makes_it_too_large, open_gate),
        cmocka_unit_test_setup(freed_memory_goes_to_the_oldest_alone, open_gate),
        cmocka_unit_test_setup(of_two_that_wait_for_each_other_the_younger_goes, open_gate),
        cmocka_unit_test_setup(a_deadlock_is_broken_at_one_who_causes_it, open_gate),
        cmocka_unit_test_setup(as_many_go_at_once_as_it_takes, open_gate),
        cmocka_unit_test_setup(only_small_requests_overdraw, open_gate),
        cmocka_unit_test_setup(each_owners_large_bodies_take_turns, open_gate),
        cmocka_unit_test_setup(those_that_overtake_a_body_leave_room_for_it, open_gate),
        cmocka_unit_test_setup(memory_that_small_requests_hold_is_worth_waiting_for, open_gate),
        cmocka_unit_test_setup(a_small_queued_request_in_the_way_goes_first, open_gate),
        cmocka_unit_test_setup(a_buffer_on_overdraft_grows_in_few_steps, open_gate),
        cmocka_unit_test(what_is_not_gzip_claims_no_turn),
        cmocka_unit_test_setup(only_waiting_uses_up_patience, open_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
