#include "server/base/buffer.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { FIRST_CAPACITY = 1000, PAGE = 4096, WORTH_TRIMMING = 64 << 10, WORTH_HUGE_PAGES = 4 << 20 };
enum { LEAST_GROWTH = 128 }; /* a buffer grows by at least one part in so many */

struct buffer buffer_create(struct memory_budget *budget)
{
    return (struct buffer){.budget = budget};
}

struct buffer buffer_outside_budget(void)
{
    static struct memory_budget unlimited = {.limit = SIZE_MAX};
    return buffer_create(&unlimited);
}

void buffer_free(struct buffer *buffer)
{
    if (buffer->data) {
        free(buffer->data);
        budget_release(buffer->budget, buffer->capacity);
    }
    *buffer = buffer_create(buffer->budget);
}

/* The advice covers whole pages: splitting the mapping would make realloc() copy it. */
static void advise_huge_pages(char *data, size_t size)
{
    const size_t lead = (uintptr_t)data % PAGE;
    if (size >= WORTH_HUGE_PAGES)
        (void)madvise(data - lead, size + lead, MADV_HUGEPAGE);
}

static bool resize(struct buffer *buffer, size_t capacity)
{
    if (!budget_reserve(buffer->budget, capacity - buffer->capacity))
        return false;
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        budget_release(buffer->budget, capacity - buffer->capacity);
        return false;
    }
    advise_huge_pages(data, capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->wanted)
        return false;
    const size_t needed = buffer->size + extra + 1;
    if (needed <= buffer->capacity)
        return true;
    const size_t doubled = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
    const size_t available = budget_available(buffer->budget), growth = needed - buffer->capacity;
    /* Near the limit it takes half of what is left, but never so little that appending, which an
     * overdraft may still allow, stops being linear. */
    const size_t affordable = available > growth ? (available - growth) / 2 : 0;
    const size_t most = doubled > needed ? doubled - needed : 0;
    const size_t least =
        growth < buffer->capacity / LEAST_GROWTH ? buffer->capacity / LEAST_GROWTH : 0;
    const size_t spare = MIN(most, affordable);
    if ((spare > least && resize(buffer, needed + spare)) || resize(buffer, needed + least))
        return true;
    buffer->wanted = needed;
    return false;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t count)
{
    if (!buffer_reserve(buffer, count))
        return;
    memcpy(buffer->data + buffer->size, bytes, count);
    buffer->size += count;
}

void buffer_trim(struct buffer *buffer)
{
    const size_t needed = buffer->size + 1;
    char *data = buffer->capacity > needed + WORTH_TRIMMING ? realloc(buffer->data, needed) : NULL;
    if (!data)
        return;
    budget_release(buffer->budget, buffer->capacity - needed);
    buffer->data = data;
    buffer->capacity = needed;
}

const char *buffer_terminate(struct buffer *buffer)
{
    buffer_trim(buffer);
    if (!buffer_reserve(buffer, 0))
        return NULL;
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}
