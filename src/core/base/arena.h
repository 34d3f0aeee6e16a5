/* Memory that is freed all at once and counted against a budget shared between threads.
 *
 * A refused allocation returns NULL and marks the arena, so a function allocates all that it needs
 * and then asks once: TRY(arena_status(arena)). One arena serves one thread at a time. */
#pragma once

#include "core/base/error.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct memory_budget {
    size_t limit;
    atomic_size_t used;

    /* The rest is for one task's share of a budget, and is otherwise zero. */
    struct memory_budget *whole; /* is charged too */
    atomic_size_t wanted;        /* the most that a refused reservation would have made it hold */
    size_t overdraft;            /* how far it may take the whole past its limit, */
    size_t overdraft_up_to;      /* as long as it holds no more than this itself */
};

struct arena {
    struct memory_budget *budget;
    struct arena *parent;
    struct arena_chunk *chunks;
    char *next; /* the unused end of the current chunk */
    size_t room;
    size_t held;          /* bytes charged to the budget */
    atomic_size_t wanted; /* after a refusal, the least that the task would have needed */
};

/* Takes bytes from the budget if they fit. */
bool budget_reserve(struct memory_budget *budget, size_t bytes);
void budget_release(struct memory_budget *budget, size_t bytes);

/* What is free right now, without any overdraft. */
size_t budget_available(const struct memory_budget *budget);

struct arena arena_create(struct memory_budget *budget);

/* An arena for temporaries or for another thread. Its refusals also mark its ancestors. */
struct arena arena_child(struct arena *parent);

/* Hands a child's allocations over to its parent, leaving the child empty. */
void arena_adopt(struct arena *child);

/* Frees every allocation. The arena can be used again. */
void arena_free(struct arena *arena);

/* Room for count objects of a size, aligned for any vector load; count may be zero. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_zeroed(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *source, size_t count, size_t size);

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_ZEROED(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))
#define ARENA_COPY(arena, type, source, count) \
    ((type *)arena_copy(arena, source, count, sizeof(type)))

/* The count of an array that ints will index. One too large for that fits no budget. */
static inline size_t int_count(size_t count)
{
    return count <= INT_MAX ? count : SIZE_MAX;
}

static inline enum error_code arena_status(const struct arena *arena)
{
    return arena->wanted ? ERR_MEMORY : ERR_NONE;
}
