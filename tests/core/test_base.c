#include "core/base/outcome.h"
#include "core/base/parallel.h"
#include "support/fixture.h"

#include <math.h>
#include <string.h>

static void allocations_are_aligned_and_disjoint(void **state)
{
    struct fixture *f = *state;
    enum { COUNT = 200 };
    unsigned char *blocks[COUNT];
    for (int k = 0; k < COUNT; k++) {
        blocks[k] = arena_alloc(&f->arena, (size_t)k * k, 1);
        assert_int_equal((uintptr_t)blocks[k] % 32, 0);
        memset(blocks[k], k, (size_t)k * k);
    }
    for (int k = 1; k < COUNT; k++) {
        assert_int_equal(blocks[k][0], k);
        assert_int_equal(blocks[k][k * k - 1], k);
    }
}

static void a_refusal_marks_every_ancestor_and_says_what_was_needed(void **state)
{
    struct fixture *f = *state;
    f->budget.limit = 1 << 20;
    assert_non_null(arena_alloc(&f->arena, 600000, 1));
    struct arena child = arena_child(&f->arena);
    assert_null(arena_alloc(&child, 600000, 1));
    arena_free(&child);
    assert_int_equal(arena_status(&f->arena), ERR_MEMORY);
    assert_in_range(f->arena.wanted, 1200000, 1201000);
}

static void an_overflowing_size_is_refused(void **state)
{
    struct fixture *f = *state;
    assert_null(arena_alloc(&f->arena, SIZE_MAX / 4, 8));
    assert_int_equal(arena_status(&f->arena), ERR_MEMORY);
}

static void adopted_memory_outlives_the_child(void **state)
{
    struct fixture *f = *state;
    struct arena child = arena_child(&f->arena);
    const char *text = arena_copy(&child, "kept", 5, 1);
    arena_adopt(&child);
    arena_free(&child);
    assert_string_equal(text, "kept");
    assert_int_equal(f->budget.used, f->arena.held);
}

static void polling_puts_cancellation_before_the_deadline(void **state)
{
    struct fixture *f = *state;
    atomic_bool cancelled = false;
    f->task.cancelled = &cancelled;
    assert_int_equal(task_poll(&f->task), ERR_NONE);
    f->task.deadline = -INFINITY;
    assert_int_equal(task_poll(&f->task), ERR_DEADLINE);
    cancelled = true;
    assert_int_equal(task_poll(&f->task), ERR_CANCELLED);
}

static void warnings_keep_their_order(void **state)
{
    struct fixture *f = *state;
    struct warnings warnings = {0};
    warnings_add(&warnings, &f->arena, "first %d", 1);
    warnings_add(&warnings, &f->arena, "second");
    assert_string_equal(warnings.first->text, "first 1");
    assert_string_equal(warnings.first->next->text, "second");
    assert_null(warnings.first->next->next);
}

struct chain {
    atomic_int finished, highest_lane;
};

static void extend_chain(void *context, int index, int lane)
{
    struct chain *chain = context;
    parallel_await(&chain->finished, index);
    if (lane > chain->highest_lane)
        chain->highest_lane = lane;
    chain->finished = index + 1;
}

static void a_loop_borrows_only_idle_cores_and_returns_them(void **state)
{
    struct fixture *f = *state;
    for (int idle = -1; idle <= 2; idle++) {
        struct core_budget cores = {4, idle};
        struct chain chain = {0};
        f->task.cores = &cores;
        parallel_for(&f->task, 100, 1e12, extend_chain, &chain);
        f->task.cores = NULL;
        assert_int_equal(chain.finished, 100);
        assert_true(chain.highest_lane <= (idle > 0 ? idle : 0));
        assert_int_equal(cores.idle, idle);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(allocations_are_aligned_and_disjoint),
        FIXTURE_TEST(a_refusal_marks_every_ancestor_and_says_what_was_needed),
        FIXTURE_TEST(an_overflowing_size_is_refused),
        FIXTURE_TEST(adopted_memory_outlives_the_child),
        FIXTURE_TEST(polling_puts_cancellation_before_the_deadline),
        FIXTURE_TEST(warnings_keep_their_order),
        FIXTURE_TEST(a_loop_borrows_only_idle_cores_and_returns_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
