/* Bytes that grow at the end, charged to the memory budget. */
#pragma once

#include "core/base/arena.h"

struct buffer {
    struct memory_budget *budget;
    char *data;
    size_t size;
    size_t capacity;
    size_t wanted; /* after a refusal, the capacity that was needed; later appends do nothing */
};

struct buffer buffer_create(struct memory_budget *budget);

/* For a little text that has to be written even when the budget is spent, such as an error. */
struct buffer buffer_outside_budget(void);

/* Gives the memory back and forgets a refusal. The buffer can be used again. */
void buffer_free(struct buffer *buffer);

/* Makes room for extra bytes after size, and one more for buffer_terminate(). */
bool buffer_reserve(struct buffer *buffer, size_t extra);

void buffer_append(struct buffer *buffer, const void *bytes, size_t count);

/* Gives back the room for growth, which would count towards what a request needs. */
void buffer_trim(struct buffer *buffer);

/* Trims, puts a NUL after the contents without counting it, and returns them. NULL after a refusal.
 */
const char *buffer_terminate(struct buffer *buffer);

static inline enum error_code buffer_status(const struct buffer *buffer)
{
    return buffer->wanted ? ERR_MEMORY : ERR_NONE;
}
