/* Tells those who follow a job when it is worth reading again. Jobs share a few counters, so this
 * needs no list of followers, at the price of a needless read now and then. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CHANGE_COUNTERS = 256 };

struct job_changes {
    atomic_uint of_all, of_some[CHANGE_COUNTERS];
    pthread_mutex_t lock; /* of the rest */
    void (*alert)(void *context);
    void *context;
};

/* alert, unless it is NULL, is then called after each change, on the thread that noted it. */
static inline void changes_watch(struct job_changes *changes, void (*alert)(void *), void *context)
{
    pthread_mutex_lock(&changes->lock);
    changes->alert = alert;
    changes->context = context;
    pthread_mutex_unlock(&changes->lock);
}

/* Ids are random hexadecimal digits. */
static inline size_t change_counter_of(const char *id)
{
    return strtoul((char[]){id[0], id[id[0] != '\0'], '\0'}, NULL, 16) % CHANGE_COUNTERS;
}

/* An empty id stands for any job. */
static inline void changes_note(struct job_changes *changes, const char *id)
{
    ++*(*id ? &changes->of_some[change_counter_of(id)] : &changes->of_all);
    pthread_mutex_lock(&changes->lock);
    if (changes->alert)
        changes->alert(changes->context);
    pthread_mutex_unlock(&changes->lock);
}

static inline unsigned changes_count(const struct job_changes *changes, const char *id)
{
    return changes->of_all + changes->of_some[change_counter_of(id)];
}
