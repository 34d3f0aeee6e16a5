/* One call into the library: its task, and the object it returns, which owns the task's memory. */
#pragma once

#include "core/base/outcome.h"
#include "core/base/task.h"
#include "core/library/convexd.h"

/* Fills the object, which starts as zeros. */
typedef enum error_code call_body(const void *input, const struct convexd_settings *settings,
                                  const struct task *task, void *object);

/* Returns an object of the given size for convexd_free(), or NULL after filling *error. A NULL
 * input is refused. */
void *call_run(call_body *body, const void *input, size_t size,
               const struct convexd_settings *settings, struct convexd_error *error);

enum error_code call_outcome(const struct outcome *outcome, struct arena *arena,
                             struct convexd_outcome *out);

static inline double or_default(double value, double otherwise)
{
    return value != 0 ? value : otherwise;
}
