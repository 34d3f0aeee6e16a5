#include "core/linalg/blas.h"
#include "server/base/footprint.h"
#include "server/base/log.h"
#include "server/endpoints/metrics.h"
#include "server/http/server.h"
#include "server/jobs/runner.h"
#include "server/process/defaults.h"
#include "server/process/self_test.h"
#include "server/process/signals.h"
#include "server/process/tuning.h"
#include "server/store/migrations.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2, TRIM_SECONDS = 30 };

static const double CACHE_SHARE = 0.25;

/* What is opened before the daemon serves, and closed after. */
struct daemon {
    const struct settings *settings;
    struct keys keys;
    struct listener listener;
    struct database *database;
    struct server *server;
    atomic_bool stopping;
};

static struct site_policy site_policy_of(const struct settings *settings, bool loopback)
{
    return (struct site_policy){settings->cors_origins, settings->allowed_hosts,
                                .local = loopback && !settings->api_keys_file};
}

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
        if (resident_bytes() > (double)daemon->settings->memory_limit ||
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

static enum error_code serve(struct daemon *daemon, struct failure *failure)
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

static enum error_code open_store(const struct settings *settings, struct database **database,
                                  struct failure *failure)
{
    if (settings->database && postgres_open(settings->database, database, failure) != ERR_NONE)
        return failure_set(failure, failure->kind, "", "Cannot use --database. %s",
                           failure->error.message);
    if (!settings->database && sqlite_open(settings->data_dir, database, failure) != ERR_NONE)
        return failure_set(failure, failure->kind, "", "Cannot use --data-dir %s. %s",
                           settings->data_dir, failure->error.message);
    return ERR_NONE;
}

static enum error_code run(struct daemon *daemon, struct failure *failure)
{
    const struct settings *settings = daemon->settings;
    if (!tune_blas())
        return failure_set(
            failure, FAILURE_INTERNAL, "",
            "This is the serial build of OpenBLAS, which gives wrong results to concurrent "
            "callers. Install libopenblas0-pthread.");
    tune_allocator(settings->memory_limit);
    TRY(self_test(failure));
    TRY(keys_init(&daemon->keys, settings->api_keys_file, failure));
    TRY(listener_open(settings->host, (int)settings->port,
                      settings->no_auth || settings->api_keys_file, &daemon->listener, failure));
    signals_block();
    TRY(open_store(settings, &daemon->database, failure));
    const enum error_code code = serve(daemon, failure);
    daemon->database->close(daemon->database);
    return code;
}

static enum error_code read_settings(int argc, char **argv, struct settings *settings,
                                     struct failure *failure)
{
    TRY(flags_parse(argc, argv, settings, failure));
    const struct site_policy sites = site_policy_of(settings, false);
    return sites_check_policy(&sites, failure);
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct failure failure = {0};
    if (read_settings(argc, argv, &settings, &failure) != ERR_NONE) {
        log_fatal(failure.error.message);
        return EXIT_USAGE;
    }
    if (settings.help) {
        flags_print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (settings.version) {
        puts("convexd " CONVEXD_VERSION);
        return EXIT_SUCCESS;
    }
    defaults_fit(&settings, resources_available(), CONNECTION_BYTES);
    defaults_fit_files(&settings, raise_file_limit());
    struct daemon daemon = {.settings = &settings};
    const enum error_code code = run(&daemon, &failure);
    keys_destroy(&daemon.keys);
    if (code == ERR_NONE)
        return EXIT_SUCCESS;
    log_fatal(failure.error.message);
    return EXIT_FAILURE;
}
