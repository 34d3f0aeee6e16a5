/* What every fuzz target needs. */
#pragma once

#include "core/base/arena.h"
#include "server/base/buffer.h"
#include "server/codec/text.h"

#include <stdint.h>

/* Small, so that a declared size is refused before it costs time. */
enum { FUZZ_MEMORY_LIMIT = 8 << 20 };

/* Each target defines this. The input has a NUL after its end, and may be changed in place. */
void fuzz_one(char *input, size_t size, struct memory_budget *budget);

/* A broken promise is a finding, like a crash. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail("required: " #condition))
_Noreturn void fuzz_fail(const char *message);

/* The contents, with a NUL after them. Their data is NULL if the buffer was refused memory. */
struct text text_of(struct buffer *buffer);

/* Requires that what the daemon wrote is JSON by its own strict reading. */
void require_json(struct buffer *written);
