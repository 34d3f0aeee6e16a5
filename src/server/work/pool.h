/* A bounded queue and the threads that serve it. Owners take turns, and each one's work starts in
 * the order in which it came. */
#pragma once

#include "core/base/task.h"
#include "server/base/owner.h"

#include <sys/queue.h>

struct work {
    void (*run)(struct work *work);
    /* Called once the work's place is free again. The pool does not touch it afterwards. */
    void (*finish)(struct work *work);
    const atomic_bool *cancelled; /* may be NULL; see pool_sweep() */
    bool bulky; /* it gets no turn that is only lent, since it would soon wait too */

    /* The pool's: */
    struct pool *pool;
    struct party *party;
    bool in_queue;
    TAILQ_ENTRY(work) link;
};

/* Nothing that runs is interrupted. So that no owner has to wait for the end of another's long
 * work, this many who have nothing running may start beyond the number of cores. */
enum { POOL_GUESTS = 4 };

enum admission { ADMITTED, POOL_FULL, POOL_CLOSED };

struct pool;

/* Runs one piece of work for each core of the budget, and has places for `waiting` more. A thread
 * takes a core for as long as it runs something. NULL if threads or memory ran out. */
struct pool *pool_create(struct core_budget *cores, int waiting);

/* Holds a place for the work, which must then be submitted. In between, the caller can commit
 * itself. A full pool still admits an owner that holds less than an equal part of it. */
enum admission pool_admit(struct pool *pool, const char *owner, struct work *work);
void pool_submit(struct pool *pool, struct work *work);

/* Starts admitted work out of turn, as a guest. False if it is not waiting, or there is no room. */
bool pool_expedite(struct work *work);

/* Finishes the waiting work that is cancelled, without running it. */
void pool_sweep(struct pool *pool);

/* Calls wait(), and meanwhile lends the core and the turn of the work that this thread is running,
 * if any. */
void pool_stand_aside(void (*wait)(void *context), void *context);

struct pool_load {
    int running, waiting;
};

struct pool_load pool_load_of(struct pool *pool);

/* Admits no more work. */
void pool_close(struct pool *pool);

/* Closes the pool, and returns when all admitted work has finished and the threads are gone. */
void pool_join(struct pool *pool);

void pool_free(struct pool *pool);
