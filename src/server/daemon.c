#include "server/daemon.h"

#include "core/linalg/blas.h"
#include "server/base/footprint.h"
#include "server/base/log.h"
#include "server/endpoints/metrics.h"
#include "server/jobs/runner.h"
#include "server/process/signals.h"
#include "server/process/tuning.h"
#include "server/store/migrations.h"

enum { TRIM_SECONDS = 30 };

static const double CACHE_SHARE = 0.25;

struct site_policy site_policy_of(const struct settings *settings, bool loopback)
{
    return (struct site_policy){settings->cors_origins, settings->allowed_hosts,
                                .local = loopback && !settings->api_keys_file};
}

/* The share of the memory limit from which freed blocks go back at once. */
static const double TRIMMED_FROM = 0.6;

static void reload_keys(struct keys *keys)
{
    struct failure failure = {0};
    if (!keys->path)
        log_line("there is no --api-keys-file to read again");
    else if (keys_reload(keys, &failure) == ERR_NONE)
        log_line("read the keys again, and found %d", keys->list.count);
    else
        log_line("the old keys still hold. %s", failure.error.message);
}

/* Waits for one tick. False if the daemon is told to stop. */
static bool pause_for_signals(struct daemon *daemon)
{
    const enum order order = signals_await(SERVER_TICK_MILLISECONDS);
    if (order == ORDER_RELOAD)
        reload_keys(&daemon->keys);
    return order != ORDER_STOP;
}

static void await_stop(struct daemon *daemon)
{
    double trimmed = clock_seconds();
    while (pause_for_signals(daemon)) {
        const bool busy = server_tick(daemon->server);
        /* malloc's own bound covers the top of the heap, but not the holes between live blocks. */
        if (resident_bytes() > TRIMMED_FROM * (double)daemon->settings->memory_limit ||
            (!busy && clock_seconds() > trimmed + TRIM_SECONDS)) {
            release_spare_memory();
            trimmed = clock_seconds();
        }
    }
}

/* A second signal cuts it short. */
static void drain(struct daemon *daemon, double began)
{
    const double closing = began + (double)daemon->settings->drain_delay;
    bool patient = true;
    for (; patient && clock_seconds() < closing; patient = pause_for_signals(daemon))
        server_tick(daemon->server);
    server_close(daemon->server);
    const double deadline = closing + (double)daemon->settings->drain_timeout;
    while (patient && server_tick(daemon->server) && clock_seconds() < deadline)
        patient = pause_for_signals(daemon);
}

static enum error_code serve_until_stopped(struct daemon *daemon, const struct service *service,
                                           struct failure *failure)
{
    const struct settings *settings = daemon->settings;
    struct job_changes changes = {.lock = PTHREAD_MUTEX_INITIALIZER};
    const struct server_options options = {.queue = (int)settings->queue,
                                           .connections = (int)settings->max_connections,
                                           .transfer_seconds = (double)settings->transfer_timeout,
                                           .logs_requests = !settings->no_request_log,
                                           .keys = &daemon->keys,
                                           .sites =
                                               site_policy_of(settings, daemon->listener.loopback)};
    struct runner *runner = runner_start(service, (int64_t)settings->job_lease, &changes);
    daemon->server = runner ? server_start(&daemon->listener, service, &changes, options) : NULL;
    if (daemon->server) {
        log_line(
            "listening on %s (version %s, threads %d, memory %zu MiB, BLAS kernel %s, keys %d, "
            "data in %s)",
            daemon->listener.url, CONVEXD_VERSION, service->cores->total,
            settings->memory_limit >> 20, blas_kernel_name(), daemon->keys.list.count,
            settings->database ? "PostgreSQL" : settings->data_dir);
        await_stop(daemon);
        daemon->stopping = true;
        log_line("stopping");
    }
    const double stopped = clock_seconds();
    if (runner)
        runner_stop(runner);
    if (daemon->server) {
        drain(daemon, stopped);
        server_stop(daemon->server);
    }
    if (runner)
        runner_free(runner);
    return daemon->stopping ? ERR_NONE
                            : failure_set(failure, FAILURE_INTERNAL, "",
                                          "Cannot start threads. Lower --threads.");
}

enum error_code daemon_serve(struct daemon *daemon, struct failure *failure)
{
    const struct settings *settings = daemon->settings;
    TRY(migrations_apply(daemon->database, failure));
    struct memory_budget budget = {.limit = settings->memory_limit};
    struct core_budget cores = {(int)settings->threads, (int)settings->threads};
    struct cache cache;
    cache_init(&cache, &budget, (size_t)(CACHE_SHARE * (double)budget.limit));
    struct gate gate;
    gate_init(&gate, &budget, &cache, (int)settings->queue);
    struct metrics metrics = {0};
    const struct service service = {
        .gate = &gate,
        .metrics = &metrics,
        .cores = &cores,
        .database = daemon->database,
        .cache = &cache,
        .policy = {.retention_seconds = (int64_t)settings->job_retention,
                   .max_queued = (int64_t)settings->job_queue,
                   .model_quota = (int64_t)settings->model_quota},
        .max_body = settings->max_body,
        .default_time_limit = (double)settings->time_limit,
        .max_time_limit = (double)settings->max_time_limit,
        .memory_wait = (double)settings->memory_wait,
        .stopping = &daemon->stopping};
    log_start();
    const enum error_code code = serve_until_stopped(daemon, &service, failure);
    log_stop();
    cache_destroy(&cache);
    return code;
}
