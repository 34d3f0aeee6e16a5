#include "core/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 32, PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Small allocations share a chunk, except where the sanitizer should see each one's end. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { SHARED_CHUNK = 0 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
enum { SHARED_CHUNK = 64 << 10 };
#endif

struct arena_chunk {
    struct arena_chunk *previous;
};

static bool take(struct memory_budget *budget, size_t bytes, size_t ceiling)
{
    size_t used = atomic_load(&budget->used);
    do {
        if (used > ceiling || bytes > ceiling - used)
            return false;
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + bytes));
    return true;
}

bool budget_reserve(struct memory_budget *budget, size_t bytes)
{
    struct memory_budget *whole = budget->whole;
    if (!whole)
        return take(budget, bytes, budget->limit);
    const size_t after = budget->used + bytes;
    const size_t overdraft = after <= budget->overdraft_up_to ? budget->overdraft : 0;
    if (after <= budget->limit && take(whole, bytes, whole->limit + overdraft)) {
        budget->used += bytes;
        return true;
    }
    if (after > budget->wanted)
        budget->wanted = after;
    return false;
}

void budget_release(struct memory_budget *budget, size_t bytes)
{
    for (; budget; budget = budget->whole)
        atomic_fetch_sub(&budget->used, bytes);
}

size_t budget_available(const struct memory_budget *budget)
{
    const struct memory_budget *whole = budget->whole ? budget->whole : budget;
    const size_t used = whole->used;
    return used < whole->limit ? whole->limit - used : 0;
}

struct arena arena_create(struct memory_budget *budget)
{
    return (struct arena){.budget = budget};
}

struct arena arena_child(struct arena *parent)
{
    return (struct arena){.budget = parent->budget, .parent = parent};
}

void arena_adopt(struct arena *child)
{
    struct arena *parent = child->parent;
    while (child->chunks) {
        struct arena_chunk *chunk = child->chunks;
        child->chunks = chunk->previous;
        chunk->previous = parent->chunks;
        parent->chunks = chunk;
    }
    parent->held += child->held;
    *child = arena_child(parent);
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        free(chunk);
    }
    budget_release(arena->budget, arena->held);
    *arena = (struct arena){.budget = arena->budget, .parent = arena->parent};
}

static void *refuse(struct arena *arena, size_t bytes)
{
    for (const struct arena *holder = arena; holder; holder = holder->parent)
        bytes += holder->held;
    for (; arena; arena = arena->parent)
        if (bytes > arena->wanted)
            arena->wanted = bytes;
    return NULL;
}

static char *align_up(char *address, size_t alignment)
{
    return address + (-(uintptr_t)address & (alignment - 1));
}

static char *add_chunk(struct arena *arena, size_t bytes)
{
    const size_t total = bytes + ALIGNMENT + sizeof(struct arena_chunk);
    if (!budget_reserve(arena->budget, total))
        return refuse(arena, total);
    struct arena_chunk *chunk = malloc(total);
    if (!chunk) {
        budget_release(arena->budget, total);
        return refuse(arena, total);
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->held += total;
    char *start = align_up((char *)(chunk + 1), ALIGNMENT);
    ASAN_POISON_MEMORY_REGION(start + bytes, (char *)chunk + total - (start + bytes));
    /* Faulting a large array in by small pages costs more than filling it. */
    if (bytes >= (size_t)2 * HUGE_PAGE)
        (void)madvise(align_up(start, PAGE), bytes - PAGE, MADV_HUGEPAGE);
    return start;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        return refuse(arena, SIZE_MAX / 4);
    const size_t padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if (padded > arena->room) {
        if (padded > SHARED_CHUNK / 4)
            return add_chunk(arena, bytes);
        char *fresh = add_chunk(arena, SHARED_CHUNK);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->room = SHARED_CHUNK;
    }
    char *block = arena->next;
    arena->next += padded;
    arena->room -= padded;
    return block;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    void *block = arena_alloc(arena, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *arena_copy(struct arena *arena, const void *source, size_t count, size_t size)
{
    void *block = arena_alloc(arena, count, size);
    return block && count ? memcpy(block, source, count * size) : block;
}
