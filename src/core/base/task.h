/* What every solver is handed beside its problem: memory, a deadline, a way to be cancelled, a
 * listener for progress, cores to borrow, and a place to say what was wrong with the input. */
#pragma once

#include "core/base/arena.h"
#include "core/base/error.h"

struct progress {
    int iteration;
    double objective;
    double gap;
};

/* The cores that all tasks share. Whoever runs a task takes one from idle for as long as it runs,
 * even if that makes idle negative for a moment; parallel_for() borrows what is left. */
struct core_budget {
    int total;
    atomic_int idle;
};

struct task {
    struct arena *arena;          /* holds the results too */
    struct error *error;          /* filled when a call returns ERR_INVALID */
    double deadline;              /* on clock_seconds(); INFINITY for none */
    const atomic_bool *cancelled; /* may be NULL */
    struct core_budget *cores;    /* NULL keeps the task on its own thread */
    void (*report)(void *listener, const struct progress *progress); /* may be NULL */
    void *listener;
};

/* Monotonic wall time. */
double clock_seconds(void);

/* ERR_CANCELLED, ERR_DEADLINE, or ERR_NONE if the work may go on. */
enum error_code task_poll(const struct task *task);

void task_report(const struct task *task, struct progress progress);

/* The same task, drawing on another arena. */
struct task task_in(const struct task *task, struct arena *arena);
