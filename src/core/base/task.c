#include "core/base/task.h"

#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

enum error_code task_poll(const struct task *task)
{
    if (task->cancelled && atomic_load(task->cancelled))
        return ERR_CANCELLED;
    return clock_seconds() > task->deadline ? ERR_DEADLINE : ERR_NONE;
}

void task_report(const struct task *task, struct progress progress)
{
    if (task->report)
        task->report(task->listener, &progress);
}

struct task task_in(const struct task *task, struct arena *arena)
{
    struct task moved = *task;
    moved.arena = arena;
    return moved;
}
