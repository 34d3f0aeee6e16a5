/* Spreading one task over the cores that are idle right now. */
#pragma once

#include "core/base/task.h"

/* lane is below parallel_lanes() and belongs to one thread, so it can pick a workspace. */
typedef void parallel_body(void *context, int index, int lane);

/* The most threads that parallel_for() uses for this task. */
int parallel_lanes(const struct task *task);

/* Calls body for each index below count. Indices start in rising order, so a body may wait for an
 * earlier one. work, the whole loop's rough count of operations, decides if threads are worth it.
 */
void parallel_for(const struct task *task, int count, double work, parallel_body *body,
                  void *context);

/* Waits, inside a body, until an earlier one has raised the counter to at least value. */
void parallel_await(const atomic_int *counter, int value);
