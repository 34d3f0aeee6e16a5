#include "server/work/pool.h"

#include <pthread.h>
#include <stdlib.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, work) queue;
    struct core_budget *cores;
    int places, held;
    bool closed;
    int thread_count;
    pthread_t threads[];
};

/* NULL once no more work can come. */
static struct work *take(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (STAILQ_EMPTY(&pool->queue) && !(pool->closed && pool->held == 0))
        pthread_cond_wait(&pool->changed, &pool->lock);
    struct work *work = STAILQ_FIRST(&pool->queue);
    if (work)
        STAILQ_REMOVE_HEAD(&pool->queue, link);
    pthread_mutex_unlock(&pool->lock);
    return work;
}

static void vacate(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    if (--pool->held == 0 && pool->closed)
        pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument)
{
    struct pool *pool = argument;
    for (struct work *work = take(pool); work; work = take(pool)) {
        pool->cores->idle--;
        work->run(work);
        pool->cores->idle++;
        vacate(pool);
        work->finish(work);
    }
    return NULL;
}

struct pool *pool_create(struct core_budget *cores, int waiting)
{
    struct pool *pool = calloc(1, sizeof *pool + cores->total * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    STAILQ_INIT(&pool->queue);
    pool->cores = cores;
    pool->places = cores->total + waiting;
    for (; pool->thread_count < cores->total; pool->thread_count++) {
        if (pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) != 0) {
            pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

enum admission pool_admit(struct pool *pool)
{
    enum admission admission = ADMITTED;
    pthread_mutex_lock(&pool->lock);
    if (pool->closed)
        admission = POOL_CLOSED;
    else if (pool->held == pool->places)
        admission = POOL_FULL;
    else
        pool->held++;
    pthread_mutex_unlock(&pool->lock);
    return admission;
}

void pool_submit(struct pool *pool, struct work *work)
{
    pthread_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&pool->queue, work, link);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->changed);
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
