/* GET /metrics, in Prometheus's text format. Every label comes from a table here or from the route
 * table, so no caller can add a series. */
#include "server/endpoints/metrics.h"

#include "server/base/footprint.h"
#include "server/base/log.h"
#include "server/endpoints/solving.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static const double LATENCY_BOUNDS[LATENCY_BUCKETS] = {0.00025, 0.001, 0.0025, 0.005,   0.01, 0.025,
                                                       0.05,    0.1,   0.25,   0.5,     1,    2.5,
                                                       10,      60,    300,    INFINITY};

/* Any other is counted as the last. */
static const unsigned HTTP_CODES[HTTP_STATUSES] = {200, 202, 204, 304, 400, 401, 403, 404, 405,
                                                   408, 413, 415, 422, 429, 499, 503, 507, 500};

static const char *const LANE_NAMES[LANE_IMMEDIATE] = {[LANE_SOLVE] = "solve",
                                                       [LANE_QUICK] = "apply",
                                                       [LANE_LOOKUP] = "lookup",
                                                       [LANE_SUBMIT] = "submit"};

void metrics_count_request(struct metrics *metrics, const struct route *route, unsigned status,
                           double seconds)
{
    struct route_metrics *own = &metrics->routes[route - routes];
    int code = 0, bucket = 0;
    while (code < HTTP_STATUSES - 1 && HTTP_CODES[code] != status)
        code++;
    while (seconds > LATENCY_BOUNDS[bucket])
        bucket++;
    own->requests[code]++;
    own->latencies[bucket]++;
    own->microseconds += (uint64_t)(1e6 * seconds);
}

void metrics_count_solves(struct metrics *metrics, const struct route *route,
                          enum solve_status status, uint64_t count)
{
    metrics->routes[route - routes].solves[status] += count;
}

void metrics_count_job(struct metrics *metrics, enum job_state state)
{
    ++*(state == JOB_SUCCEEDED ? &metrics->jobs_succeeded : &metrics->jobs_failed);
}

/* The text so far, and the family that samples are being added to. */
struct page {
    struct buffer *out;
    const char *name;
};

__attribute__((format(printf, 2, 3))) static void print(struct page *page, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buffer_append(page->out, text, strlen(text));
}

static void family(struct page *page, const char *name, const char *type, const char *help)
{
    page->name = name;
    print(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void labelled(struct page *page, const char *label, const char *text, double value)
{
    print(page, "%s{%s=\"%s\"} %.15g\n", page->name, label, text, value);
}

static void single(struct page *page, const char *name, const char *type, double value,
                   const char *help)
{
    family(page, name, type, help);
    print(page, "%s %.15g\n", name, value);
}

/* Leaves the labels open. */
static void begin_sample(struct page *page, const char *suffix, const struct route *route)
{
    print(page, "%s%s{method=\"%s\",route=\"%s\"", page->name, suffix,
          route->path ? route->method : "other", route->path ? route->path : "other");
}

static void print_requests(struct page *page, const struct route *route,
                           const struct route_metrics *own)
{
    for (int k = 0; k < HTTP_STATUSES; k++) {
        if (own->requests[k] == 0)
            continue;
        begin_sample(page, "", route);
        print(page, ",code=\"%u\"} %.15g\n", HTTP_CODES[k], (double)own->requests[k]);
    }
}

static void print_latencies(struct page *page, const struct route *route,
                            const struct route_metrics *own)
{
    if (own->microseconds == 0)
        return;
    double count = 0;
    for (int k = 0; k < LATENCY_BUCKETS; k++) {
        count += (double)own->latencies[k];
        begin_sample(page, "_bucket", route);
        if (isinf(LATENCY_BOUNDS[k]))
            print(page, ",le=\"+Inf\"} %.15g\n", count);
        else
            print(page, ",le=\"%g\"} %.15g\n", LATENCY_BOUNDS[k], count);
    }
    begin_sample(page, "_sum", route);
    print(page, "} %.6f\n", 1e-6 * (double)own->microseconds);
    begin_sample(page, "_count", route);
    print(page, "} %.15g\n", count);
}

static void print_solves(struct page *page, const struct route *route,
                         const struct route_metrics *own)
{
    for (int k = 0; route->path && route->endpoint->lane == LANE_SOLVE && k < SOLVE_STATUSES; k++)
        print(page, "%s{route=\"%s\",status=\"%s\"} %.15g\n", page->name, route->path,
              STATUS_NAMES[k], (double)own->solves[k]);
}

static void for_each_route(struct page *page, const struct metrics *metrics,
                           void (*print_route)(struct page *, const struct route *,
                                               const struct route_metrics *))
{
    for (const struct route *route = routes, *last = route_of(NULL); route <= last; route++)
        print_route(page, route, &metrics->routes[route - routes]);
}

static void print_traffic(struct page *page, const struct metrics *metrics)
{
    family(page, "convexd_requests_total", "counter", "Requests that have ended.");
    for_each_route(page, metrics, print_requests);
    family(page, "convexd_request_duration_seconds", "histogram",
           "From the headers to the last byte of the reply.");
    for_each_route(page, metrics, print_latencies);
    family(page, "convexd_solves_total", "counter", "Answers, of jobs and of each case too.");
    for_each_route(page, metrics, print_solves);
    single(page, "convexd_connections", "gauge", metrics->connections, "Open connections.");
    single(page, "convexd_event_streams", "gauge", metrics->streams, "Open event streams.");
}

static void print_queues(struct page *page, const struct metrics *metrics)
{
    family(page, "convexd_queue_waiting", "gauge", "Requests that wait for a worker.");
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        labelled(page, "lane", LANE_NAMES[lane], metrics->waiting[lane]);
    family(page, "convexd_queue_running", "gauge", "Requests that have a worker.");
    for (int lane = 0; lane < LANE_IMMEDIATE; lane++)
        labelled(page, "lane", LANE_NAMES[lane], metrics->running[lane]);
    single(page, "convexd_jobs_queued", "gauge", (double)metrics->jobs_queued,
           "Jobs that wait in the store, which replicas share.");
    single(page, "convexd_jobs_running", "gauge", metrics->jobs_running, "Jobs on this daemon.");
    family(page, "convexd_jobs_finished_total", "counter", "Jobs that this daemon ran to the end.");
    labelled(page, "state", JOB_STATE_NAMES[JOB_SUCCEEDED], (double)metrics->jobs_succeeded);
    labelled(page, "state", JOB_STATE_NAMES[JOB_FAILED], (double)metrics->jobs_failed);
}

static void print_memory(struct page *page, const struct gate *gate)
{
    single(page, "convexd_memory_used_bytes", "gauge",
           (double)(gate->budget->used - page->out->budget->used), /* less this page */
           "Of the budget, with the cached models.");
    single(page, "convexd_memory_limit_bytes", "gauge", (double)gate->budget->limit, "The budget.");
    single(page, "convexd_memory_waiting", "gauge", gate->waiting,
           "Requests and jobs that wait for memory.");
    single(page, "convexd_model_cache_bytes", "gauge", (double)cache_bytes(gate->cache),
           "Models that are ready to use.");
}

static void print_process(struct page *page, const struct service *service)
{
    single(page, "convexd_threads", "gauge", service->cores->total, "Cores for solving.");
    single(page, "convexd_log_dropped_lines_total", "counter", (double)log_dropped_lines(),
           "Lines that standard error did not take in time.");
    family(page, "convexd_build_info", "gauge", "Always 1.");
    labelled(page, "version", CONVEXD_VERSION, 1);
    single(page, "process_resident_memory_bytes", "gauge", resident_bytes(), "Resident memory.");
    single(page, "process_cpu_seconds_total", "counter", (double)clock() / CLOCKS_PER_SEC,
           "User and system time.");
}

static void render(const struct service *service, struct buffer *out)
{
    struct page page = {.out = out};
    print_traffic(&page, service->metrics);
    print_queues(&page, service->metrics);
    print_memory(&page, service->gate);
    print_process(&page, service);
}

const struct endpoint metrics_endpoint = {.name = "getMetrics",
                                          .summary = "Fetch metrics for Prometheus",
                                          .lane = LANE_IMMEDIATE,
                                          .media_type = "text/plain; version=0.0.4; charset=utf-8",
                                          .render = render};
