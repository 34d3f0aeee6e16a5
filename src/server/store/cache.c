#include "server/store/cache.h"

#include <limits.h>
#include <stdlib.h>

/* Keeps a miss, which walks the whole list, far cheaper than the read that follows it. */
enum { MAX_MODELS = 1024 };

void cache_init(struct cache *cache, struct memory_budget *budget, size_t capacity)
{
    *cache = (struct cache){.budget = budget, .capacity = capacity};
    pthread_mutex_init(&cache->lock, NULL);
    TAILQ_INIT(&cache->recent_first);
}

void cache_destroy(struct cache *cache)
{
    cache_shed(cache);
    pthread_mutex_destroy(&cache->lock);
}

static struct cached *look_up(struct cache *cache, const char *id)
{
    struct cached *cached = TAILQ_FIRST(&cache->recent_first);
    while (cached && strcmp(cached->entry.id, id) != 0)
        cached = TAILQ_NEXT(cached, link);
    return cached;
}

static void drop_reference(struct cached *cached)
{
    if (--cached->references > 0)
        return;
    arena_free(&cached->arena);
    free(cached);
}

static void evict(struct cache *cache, struct cached *cached)
{
    TAILQ_REMOVE(&cache->recent_first, cached, link);
    cache->bytes -= cached->arena.held;
    cache->count--;
    drop_reference(cached);
}

struct cached *cache_find(struct cache *cache, struct owned_id model)
{
    pthread_mutex_lock(&cache->lock);
    struct cached *cached = look_up(cache, model.id);
    if (cached && strcmp(cached->entry.owner, model.owner) != 0)
        cached = NULL;
    if (cached) {
        cached->references++;
        TAILQ_REMOVE(&cache->recent_first, cached, link);
        TAILQ_INSERT_HEAD(&cache->recent_first, cached, link);
    }
    pthread_mutex_unlock(&cache->lock);
    return cached;
}

struct cached *cache_begin_load(struct cache *cache)
{
    struct cached *cached = malloc(sizeof *cached);
    if (!cached)
        return NULL;
    pthread_mutex_lock(&cache->lock);
    *cached = (struct cached){
        .arena = arena_create(cache->budget), .references = 1, .removals = cache->removals};
    pthread_mutex_unlock(&cache->lock);
    return cached;
}

static void make_room(struct cache *cache, size_t bytes)
{
    struct cached *oldest = TAILQ_LAST(&cache->recent_first, cached_list);
    while (oldest && (cache->count == MAX_MODELS || cache->bytes + bytes > cache->capacity)) {
        struct cached *newer = TAILQ_PREV(oldest, cached_list, link);
        evict(cache, oldest);
        oldest = newer;
    }
}

void cache_publish(struct cache *cache, struct cached *cached)
{
    pthread_mutex_lock(&cache->lock);
    if (cached->removals == cache->removals && cached->arena.held <= cache->capacity &&
        !look_up(cache, cached->entry.id)) {
        make_room(cache, cached->arena.held);
        TAILQ_INSERT_HEAD(&cache->recent_first, cached, link);
        cache->bytes += cached->arena.held;
        cache->count++;
        cached->references++;
    }
    pthread_mutex_unlock(&cache->lock);
}

void cache_release(struct cache *cache, struct cached *cached)
{
    pthread_mutex_lock(&cache->lock);
    drop_reference(cached);
    pthread_mutex_unlock(&cache->lock);
}

void cache_remove(struct cache *cache, const char *id)
{
    pthread_mutex_lock(&cache->lock);
    cache->removals++;
    struct cached *cached = look_up(cache, id);
    if (cached)
        evict(cache, cached);
    pthread_mutex_unlock(&cache->lock);
}

/* Those with at most so many references, the cache's own included. Returns whether there was one.
 */
static bool evict_all(struct cache *cache, int most_references)
{
    const int before = cache->count;
    struct cached *next = NULL;
    for (struct cached *cached = TAILQ_FIRST(&cache->recent_first); cached; cached = next) {
        next = TAILQ_NEXT(cached, link);
        if (cached->references <= most_references)
            evict(cache, cached);
    }
    return cache->count < before;
}

void cache_remove_all(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    cache->removals++;
    evict_all(cache, INT_MAX);
    pthread_mutex_unlock(&cache->lock);
}

size_t cache_bytes(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    const size_t bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}

bool cache_shed(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    const bool shed = evict_all(cache, 1);
    pthread_mutex_unlock(&cache->lock);
    return shed;
}
