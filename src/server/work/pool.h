/* A bounded queue and the threads that serve it, first come, first served. */
#pragma once

#include "core/base/task.h"

#include <sys/queue.h>

struct work {
    void (*run)(struct work *work);
    /* Called once the work's place is free again. The pool does not touch it afterwards. */
    void (*finish)(struct work *work);
    STAILQ_ENTRY(work) link;
};

enum admission { ADMITTED, POOL_FULL, POOL_CLOSED };

struct pool;

/* One thread for each core of the budget, and room for `waiting` more pieces of work. A thread
 * takes a core for as long as it runs something. NULL if threads or memory ran out. */
struct pool *pool_create(struct core_budget *cores, int waiting);

/* Holds a place, which pool_submit() must then fill. In between, the caller can commit itself. */
enum admission pool_admit(struct pool *pool);
void pool_submit(struct pool *pool, struct work *work);

/* Admits no more work. */
void pool_close(struct pool *pool);

/* Closes the pool, and returns when all admitted work has finished and the threads are gone. */
void pool_join(struct pool *pool);

void pool_free(struct pool *pool);
