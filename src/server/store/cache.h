/* Models of any kind, ready to use. The least recently used go first, and one that is dropped while
 * in use lives until its last user releases it. Any thread may call. */
#pragma once

#include "server/store/models.h"

#include <pthread.h>
#include <sys/queue.h>

struct cached {
    struct model_entry entry;
    struct arena arena; /* holds the model */
    const void *model;  /* never changes, so its users may share it */
    int references;     /* the cache's own included */
    uint64_t removals;  /* the cache's count when loading began */
    TAILQ_ENTRY(cached) link;
};

struct cache {
    pthread_mutex_t lock;
    TAILQ_HEAD(cached_list, cached) recent_first;
    struct memory_budget *budget;
    size_t capacity, bytes;
    int count;
    uint64_t removals;
};

void cache_init(struct cache *cache, struct memory_budget *budget, size_t capacity);
void cache_destroy(struct cache *cache);

/* A reference to the model, or NULL if it is not here or has another owner. */
struct cached *cache_find(struct cache *cache, struct owned_id model);

/* After a miss: a reference to an empty slot, or NULL. Take it before reading the store. */
struct cached *cache_begin_load(struct cache *cache);

/* Shares a filled slot, unless it is too large or a removal since cache_begin_load() may have been
 * meant for it. The caller keeps its reference. */
void cache_publish(struct cache *cache, struct cached *cached);

void cache_release(struct cache *cache, struct cached *cached);

/* Call after deleting the model from the store. */
void cache_remove(struct cache *cache, const char *id);

/* Call when any model may have been deleted. */
void cache_remove_all(struct cache *cache);

size_t cache_bytes(struct cache *cache);

/* Drops every model that nobody is using. Returns whether there was one. */
bool cache_shed(struct cache *cache);
