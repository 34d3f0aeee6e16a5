/* Bodies that were sent with Content-Encoding: gzip. */
#pragma once

#include "core/base/task.h"
#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/codec/text.h"

/* The size that source claims to inflate to. It may be wrong, so it serves only for planning. */
size_t gzip_claimed_size(struct text source);

/* Appends what the gzip members in source hold. Stops with FAILURE_TOO_LARGE as soon as that is
 * more than `most` bytes, and when the task is cancelled. */
enum error_code gzip_inflate(struct text source, size_t most, const struct task *task,
                             struct buffer *out, struct failure *failure);
