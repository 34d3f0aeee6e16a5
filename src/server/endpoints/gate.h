/* Waiting for memory. Each request has a share of the one budget, which records what the request
 * alone has asked for. If that is past the limit, the request can never fit. Otherwise it waits
 * here until others have made room. */
#pragma once

#include "server/store/cache.h"
#include "server/work/pool.h"

/* What a share waits for. */
struct wish {
    size_t bytes;  /* in all, with what it holds; or */
    size_t weight; /* a turn to upload a body of this size */
    bool holds_thread;
    void (*wake)(void *context); /* called once, on any thread, and must not block */
    void *context;
};

struct share {
    struct memory_budget budget;
    struct gate *gate;
    const char *owner;
    const atomic_bool *cancelled;
    struct work *_Atomic queued; /* its work, while that waits for a worker */

    /* The gate's, under its lock: */
    double patience; /* seconds that it may still wait, in all */
    double waiting_since;
    size_t weight;   /* of the body that it has a turn for */
    size_t promised; /* what it last waited for, and may not have taken yet */
    double promised_until;
    bool waiting, granted;
    struct wish wish;
    TAILQ_ENTRY(share) link;
};

struct gate {
    struct memory_budget *budget;
    struct cache *cache;
    int most_parked; /* uploads of one owner */
    pthread_mutex_t lock;
    TAILQ_HEAD(, share) oldest_first;
    atomic_int waiting;
    double stuck_since; /* INFINITY while memory may still come free */
};

void gate_init(struct gate *gate, struct memory_budget *budget, struct cache *cache,
               int most_parked);

/* Wakes the shares that fit, are cancelled, have run out of patience, or wait for each other. Call
 * it several times a second. */
void gate_review(struct gate *gate);

/* owner and cancelled must outlast the share. Close it once all its memory is freed. */
void share_open(struct share *share, struct gate *gate, const char *owner,
                const atomic_bool *cancelled, double patience);
void share_close(struct share *share);

/* A small request may overdraw the budget a little, so that none waits behind a large one. These
 * two allow more, and any amount: for polls, and for what the HTTP thread answers itself. */
void share_favour(struct share *share);
void share_exempt(struct share *share);

/* After a refusal, the least that the request needs in all. */
size_t share_needs(const struct share *share);

/* FAILURE_TOO_LARGE if that much can never fit. */
enum error_code share_check_size(const struct share *share, size_t needed, struct failure *failure);

/* Whether waiting can help after ERR_MEMORY. If not, it fills *failure. */
enum error_code share_check_refusal(const struct share *share, size_t needed,
                                    struct failure *failure);

/* After ERR_MEMORY: blocks until the request may try again, or fails. */
enum error_code share_await(struct share *share, size_t needed, struct failure *failure);

/* The same without blocking. share_outcome() has the result once wish.wake is called. */
void share_park(struct share *share, struct wish wish);
enum error_code share_outcome(const struct share *share, struct failure *failure);

/* An owner's large bodies take turns, so that those in the queue leave memory to those that run. A
 * turn lasts until share_weigh(), which corrects the body's size, sets it to 0. */
bool share_could_take_turn(struct share *share, size_t size);
bool share_take_turn(struct share *share, size_t size);
void share_weigh(struct share *share, size_t size);
