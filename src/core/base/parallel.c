#include "core/base/parallel.h"

#include <omp.h>
#include <sched.h>

/* Waking a thread costs about as much as this many operations. */
static const double WORK_PER_THREAD = 2e5;

int parallel_lanes(const struct task *task)
{
    return task->cores ? task->cores->total : 1;
}

static int borrow(struct core_budget *cores, int wanted)
{
    int idle = atomic_load(&cores->idle);
    int taken = 0;
    do {
        taken = idle < wanted ? idle : wanted;
        if (taken <= 0)
            return 0;
    } while (!atomic_compare_exchange_weak(&cores->idle, &idle, idle - taken));
    return taken;
}

/* A borrowed core goes back as soon as another task has claimed it. */
static bool hand_back(struct core_budget *cores)
{
    int idle = atomic_load(&cores->idle);
    return idle < 0 && atomic_compare_exchange_strong(&cores->idle, &idle, idle + 1);
}

void parallel_for(const struct task *task, int count, double work, parallel_body *body,
                  void *context)
{
    int lanes = parallel_lanes(task) < count ? parallel_lanes(task) : count;
    if (lanes > work / WORK_PER_THREAD)
        lanes = (int)(work / WORK_PER_THREAD);
    const int borrowed = lanes > 1 ? borrow(task->cores, lanes - 1) : 0;
    if (!borrowed) {
        for (int index = 0; index < count; index++)
            body(context, index, 0);
        return;
    }
    atomic_int next = 0;
    atomic_int owed = borrowed;
#pragma omp parallel num_threads(borrowed + 1)
    {
        const int lane = omp_get_thread_num();
        for (int index = next++; index < count; index = next++) {
            body(context, index, lane);
            if (lane > 0 && hand_back(task->cores)) {
                owed--;
                break;
            }
        }
    }
    atomic_fetch_add(&task->cores->idle, owed);
}

void parallel_await(const atomic_int *counter, int value)
{
    enum { SPINS_BEFORE_YIELD = 2000 };
    for (unsigned spins = 0; atomic_load_explicit(counter, memory_order_acquire) < value; spins++)
        if (spins > SPINS_BEFORE_YIELD)
            sched_yield();
}
