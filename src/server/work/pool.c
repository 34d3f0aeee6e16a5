#include "server/work/pool.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ASIDE = 4 }; /* threads whose turn another may take while they wait */

TAILQ_HEAD(work_list, work);

/* An owner that holds places. */
struct party {
    char owner[OWNER_SIZE];
    int held, running, aside;
    struct work_list queue;
    TAILQ_ENTRY(party) link;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    TAILQ_HEAD(, party) parties; /* the one that was served last is last */
    struct work *urgent;         /* in a queue, and next to start; or NULL */
    struct core_budget *cores;
    int places, held, running, aside, party_count;
    bool closed;
    int thread_count;
    pthread_t threads[];
};

/* What this thread is running. */
static _Thread_local struct turn {
    struct pool *pool;
    struct party *party;
} current;

static bool has_room_for_guest(const struct pool *pool)
{
    return pool->running < pool->cores->total + POOL_GUESTS;
}

/* The party's oldest work that may start now, or NULL. */
static struct work *startable_work(const struct pool *pool, const struct party *party)
{
    const int cores = pool->cores->total;
    if (party->running == 0 ? !has_room_for_guest(pool) : pool->running >= cores)
        return NULL;
    const bool lent = party->running + party->aside > 0 && pool->running + pool->aside >= cores;
    struct work *work = TAILQ_FIRST(&party->queue);
    while (work && lent && work->bulky)
        work = TAILQ_NEXT(work, link);
    return work;
}

/* That of the party with the least running. */
static struct work *next_work(const struct pool *pool)
{
    if (pool->urgent && has_room_for_guest(pool))
        return pool->urgent;
    struct work *next = NULL;
    for (struct party *each = TAILQ_FIRST(&pool->parties); each; each = TAILQ_NEXT(each, link)) {
        struct work *work = startable_work(pool, each);
        if (work && (!next || each->running < next->party->running))
            next = work;
    }
    return next;
}

static void dequeue(struct work *work)
{
    TAILQ_REMOVE(&work->party->queue, work, link);
    work->in_queue = false;
    if (work->pool->urgent == work)
        work->pool->urgent = NULL;
}

static void unlock_and_rouse(struct pool *pool)
{
    const bool startable = next_work(pool) != NULL;
    pthread_mutex_unlock(&pool->lock);
    if (startable)
        pthread_cond_signal(&pool->changed);
}

static void count_running(struct turn turn, int change)
{
    turn.pool->running += change;
    turn.party->running += change;
}

/* NULL once no more work can come. */
static struct work *take(struct pool *pool)
{
    struct work *work = NULL;
    pthread_mutex_lock(&pool->lock);
    while (!(work = next_work(pool)) && !(pool->closed && pool->held == 0))
        pthread_cond_wait(&pool->changed, &pool->lock);
    if (work) {
        struct party *party = work->party;
        dequeue(work);
        TAILQ_REMOVE(&pool->parties, party, link);
        TAILQ_INSERT_TAIL(&pool->parties, party, link);
        count_running((struct turn){pool, party}, 1);
    }
    unlock_and_rouse(pool);
    return work;
}

static void vacate(struct pool *pool, struct party *party)
{
    if (--party->held == 0) {
        TAILQ_REMOVE(&pool->parties, party, link);
        pool->party_count--;
        free(party);
    }
    if (--pool->held == 0 && pool->closed)
        pthread_cond_broadcast(&pool->changed);
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    for (struct work *work = take(pool); work; work = take(pool)) {
        current = (struct turn){pool, work->party};
        pool->cores->idle--;
        work->run(work);
        pool->cores->idle++;
        pthread_mutex_lock(&pool->lock);
        count_running(current, -1);
        vacate(pool, work->party);
        pthread_mutex_unlock(&pool->lock);
        current = (struct turn){0};
        work->finish(work);
    }
    return NULL;
}

struct pool *pool_create(struct core_budget *cores, int waiting)
{
    const int threads = cores->total + POOL_GUESTS + MOST_ASIDE;
    struct pool *pool = calloc(1, sizeof *pool + threads * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    TAILQ_INIT(&pool->parties);
    pool->cores = cores;
    pool->places = cores->total + waiting;
    for (; pool->thread_count < threads; pool->thread_count++) {
        if (pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) != 0) {
            pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

/* NULL without memory. */
static struct party *party_of(struct pool *pool, const char *owner)
{
    for (struct party *each = TAILQ_FIRST(&pool->parties); each; each = TAILQ_NEXT(each, link))
        if (strcmp(each->owner, owner) == 0)
            return each;
    struct party *party = calloc(1, sizeof *party);
    if (!party)
        return NULL;
    (void)snprintf(party->owner, sizeof party->owner, "%s", owner);
    TAILQ_INIT(&party->queue);
    TAILQ_INSERT_TAIL(&pool->parties, party, link);
    pool->party_count++;
    return party;
}

static enum admission hold_place(struct pool *pool, struct party *party, struct work *work)
{
    if (!party || (pool->held >= pool->places && party->held * pool->party_count >= pool->places))
        return POOL_FULL;
    pool->held++;
    party->held++;
    work->pool = pool;
    work->party = party;
    return ADMITTED;
}

enum admission pool_admit(struct pool *pool, const char *owner, struct work *work)
{
    pthread_mutex_lock(&pool->lock);
    const enum admission admission =
        pool->closed ? POOL_CLOSED : hold_place(pool, party_of(pool, owner), work);
    pthread_mutex_unlock(&pool->lock);
    return admission;
}

void pool_submit(struct pool *pool, struct work *work)
{
    pthread_mutex_lock(&pool->lock);
    TAILQ_INSERT_TAIL(&work->party->queue, work, link);
    work->in_queue = true;
    unlock_and_rouse(pool);
}

bool pool_expedite(struct work *work)
{
    struct pool *pool = work->pool;
    pthread_mutex_lock(&pool->lock);
    const bool possible = work->in_queue && has_room_for_guest(pool);
    if (possible)
        pool->urgent = work;
    unlock_and_rouse(pool);
    return possible;
}

static void move_cancelled(struct work_list *from, struct work_list *to)
{
    struct work *next = NULL;
    for (struct work *work = TAILQ_FIRST(from); work; work = next) {
        next = TAILQ_NEXT(work, link);
        if (work->cancelled && *work->cancelled) {
            dequeue(work);
            TAILQ_INSERT_TAIL(to, work, link);
        }
    }
}

void pool_sweep(struct pool *pool)
{
    struct work_list swept = TAILQ_HEAD_INITIALIZER(swept);
    pthread_mutex_lock(&pool->lock);
    for (struct party *each = TAILQ_FIRST(&pool->parties); each; each = TAILQ_NEXT(each, link))
        move_cancelled(&each->queue, &swept);
    for (struct work *work = TAILQ_FIRST(&swept); work; work = TAILQ_NEXT(work, link))
        vacate(pool, work->party);
    pthread_mutex_unlock(&pool->lock);
    struct work *next = NULL;
    for (struct work *work = TAILQ_FIRST(&swept); work; work = next) {
        next = TAILQ_NEXT(work, link);
        work->finish(work);
    }
}

/* change is 1 to give up the turn and -1 to have it back. False if no thread could take it. */
static bool lend_turn(struct turn turn, int change)
{
    pthread_mutex_lock(&turn.pool->lock);
    const bool possible = turn.pool->aside + change <= MOST_ASIDE;
    if (possible) {
        turn.pool->aside += change;
        turn.party->aside += change;
        count_running(turn, -change);
    }
    unlock_and_rouse(turn.pool);
    return possible;
}

void pool_stand_aside(void (*wait)(void *context), void *context)
{
    const struct turn turn = current;
    if (!turn.pool) {
        wait(context);
        return;
    }
    const bool lent = lend_turn(turn, 1);
    turn.pool->cores->idle++;
    wait(context);
    turn.pool->cores->idle--;
    if (lent)
        lend_turn(turn, -1);
}

struct pool_load pool_load_of(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    const struct pool_load load = {pool->running, pool->held - pool->running};
    pthread_mutex_unlock(&pool->lock);
    return load;
}

void pool_close(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void pool_join(struct pool *pool)
{
    pool_close(pool);
    while (pool->thread_count > 0)
        pthread_join(pool->threads[--pool->thread_count], NULL);
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    pool_join(pool);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
