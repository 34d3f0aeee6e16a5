/* Bodies that were sent with Content-Encoding: gzip. */
#pragma once

#include "core/base/task.h"
#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/codec/text.h"

/* Appends what the gzip members in source hold. Stops with FAILURE_TOO_LARGE as soon as that is
 * more than `most` bytes, and when the task is cancelled. */
enum error_code gzip_inflate(struct text source, size_t most, const struct task *task,
                             struct buffer *out, struct failure *failure);
