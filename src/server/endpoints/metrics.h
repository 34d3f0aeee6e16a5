/* What GET /metrics reports. It starts as zeros, and any thread may write. */
#pragma once

#include "core/base/outcome.h"
#include "server/endpoints/routes.h"

enum {
    SOLVE_STATUSES = STATUS_ITERATION_LIMIT + 1,
    LATENCY_BUCKETS = 16, /* the last has no bound */
    HTTP_STATUSES = 18,
};

typedef _Atomic uint64_t counter;

struct route_metrics {
    counter requests[HTTP_STATUSES], latencies[LATENCY_BUCKETS], microseconds;
    counter solves[SOLVE_STATUSES];
};

struct metrics {
    struct route_metrics routes[MAX_ROUTES];
    counter jobs_succeeded, jobs_failed;

    /* Gauges, which those who know them refresh: */
    atomic_int running[LANE_IMMEDIATE], waiting[LANE_IMMEDIATE];
    atomic_int connections, streams, jobs_running;
    _Atomic int64_t jobs_queued;
};

/* route may be the table's last row, for a request that matched none. */
void metrics_count_request(struct metrics *metrics, const struct route *route, unsigned status,
                           double seconds);
void metrics_count_solves(struct metrics *metrics, const struct route *route,
                          enum solve_status status, uint64_t count);
void metrics_count_job(struct metrics *metrics, enum job_state state);
