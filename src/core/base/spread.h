/* Independent pieces of one task that allocate and may fail, spread over idle cores. */
#pragma once

#include "core/base/task.h"

/* What a piece takes from its task's arena is freed when it returns; what it takes from kept lasts
 * as long as the whole task's. */
typedef enum error_code task_piece(void *context, int index, const struct task *task,
                                   struct arena *kept);

/* Runs the pieces until one fails, and returns that failure. Only a lone piece reports progress,
 * and none may fill the task's error. work is as for parallel_for(). */
enum error_code spread_pieces(const struct task *task, int count, double work, task_piece *piece,
                              void *context);
