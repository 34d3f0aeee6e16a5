#include "server/store/cache.h"
#include "support/fixture.h"

#include <stdio.h>

enum { MODEL_BYTES = 100000 };

static struct cached *fill(struct cache *cache, const char *id, size_t bytes)
{
    struct cached *slot = cache_begin_load(cache);
    (void)snprintf(slot->entry.id, sizeof slot->entry.id, "%s", id);
    slot->model = arena_zeroed(&slot->arena, bytes, 1);
    return slot;
}

static void add(struct cache *cache, struct cached *slot)
{
    cache_publish(cache, slot);
    cache_release(cache, slot);
}

static bool holds(struct cache *cache, const char *id)
{
    struct cached *found = cache_find(cache, (struct owned_id){NO_OWNER, id});
    if (found)
        cache_release(cache, found);
    return found != NULL;
}

static void the_least_recently_used_goes_first(void **state)
{
    struct cache cache;
    cache_init(&cache, &((struct fixture *)*state)->budget, 5 * MODEL_BYTES / 2);
    add(&cache, fill(&cache, "a", MODEL_BYTES));
    add(&cache, fill(&cache, "b", MODEL_BYTES));
    assert_true(holds(&cache, "a"));
    add(&cache, fill(&cache, "c", MODEL_BYTES));
    add(&cache, fill(&cache, "too large", 3 * MODEL_BYTES));
    assert_true(holds(&cache, "a") && holds(&cache, "c"));
    assert_false(holds(&cache, "b") || holds(&cache, "too large"));
    cache_destroy(&cache);
}

static void a_model_in_use_outlives_its_removal(void **state)
{
    struct memory_budget *budget = &((struct fixture *)*state)->budget;
    struct cache cache;
    cache_init(&cache, budget, SIZE_MAX / 2);
    add(&cache, fill(&cache, "a", MODEL_BYTES));
    struct cached *in_use = cache_find(&cache, (struct owned_id){NO_OWNER, "a"});
    assert_false(cache_shed(&cache));
    cache_remove(&cache, "a");
    assert_false(holds(&cache, "a"));
    assert_true(budget->used >= MODEL_BYTES);
    cache_release(&cache, in_use);
    assert_int_equal(budget->used, 0);
    cache_destroy(&cache);
}

static void a_model_deleted_while_loading_is_not_cached(void **state)
{
    struct cache cache;
    cache_init(&cache, &((struct fixture *)*state)->budget, SIZE_MAX / 2);
    struct cached *loading = fill(&cache, "a", MODEL_BYTES);
    cache_remove(&cache, "a");
    add(&cache, loading);
    assert_false(holds(&cache, "a"));
    cache_destroy(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_least_recently_used_goes_first),
        FIXTURE_TEST(a_model_in_use_outlives_its_removal),
        FIXTURE_TEST(a_model_deleted_while_loading_is_not_cached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
