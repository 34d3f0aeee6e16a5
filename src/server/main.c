#include "core/linalg/blas.h"
#include "server/base/log.h"
#include "server/http/server.h"
#include "server/jobs/runner.h"
#include "server/process/flags.h"
#include "server/process/resources.h"
#include "server/process/tuning.h"
#include "server/store/migrations.h"

#include <signal.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2, TRIM_SECONDS = 30 };

/* The rest is for what the budget does not see: code, stacks, connections and kept blocks. */
static const double BUDGET_SHARE = 0.75;
static const double CACHE_SHARE = 0.25;

static void fit_to_machine(struct settings *settings)
{
    const struct resources available = resources_available();
    if (settings->threads == 0)
        settings->threads = (size_t)fmin(ceil(available.cores), MAX_THREADS);
    if (settings->memory_limit == 0)
        settings->memory_limit = (size_t)(BUDGET_SHARE * available.bytes);
}

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

/* Threads inherit the mask, so only await_stop() sees these signals. */
static void block_stop_signals(void)
{
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a store error, not a crash */
}

static void await_stop(struct server *server)
{
    const sigset_t signals = stop_signals();
    const struct timespec tick = {.tv_nsec = SERVER_TICK_MILLISECONDS * 1000000L};
    double trimmed = clock_seconds();
    while (sigtimedwait(&signals, NULL, &tick) < 0) {
        const bool busy = server_tick(server);
        if (!busy && clock_seconds() > trimmed + TRIM_SECONDS) {
            release_spare_memory();
            trimmed = clock_seconds();
        }
    }
}

static enum error_code serve_until_stopped(const struct settings *settings,
                                           const struct listener *listener,
                                           const struct service *service, struct failure *failure)
{
    struct job_changes changes = {0};
    const struct server_limits limits = {(int)settings->queue, settings->max_body};
    struct runner *runner = runner_start(service, (int64_t)settings->job_lease, &changes);
    struct server *server = runner ? server_start(listener, service, &changes, limits) : NULL;
    if (server) {
        log_line(
            "listening on %s (version %s, threads %d, memory %zu MiB, BLAS kernel %s, data in %s)",
            listener->url, CONVEXD_VERSION, service->cores->total, service->budget->limit >> 20,
            blas_kernel_name(), settings->database ? "PostgreSQL" : settings->data_dir);
        await_stop(server);
        log_line("stopping");
    }
    if (runner)
        runner_stop(runner);
    if (server)
        server_stop(server);
    if (runner)
        runner_free(runner);
    return server ? ERR_NONE
                  : failure_set(failure, FAILURE_INTERNAL, "",
                                "Cannot start threads. Lower --threads.");
}

static enum error_code serve(const struct settings *settings, const struct listener *listener,
                             struct database *database, struct failure *failure)
{
    TRY(migrations_apply(database, failure));
    struct memory_budget budget = {.limit = settings->memory_limit};
    struct core_budget cores = {(int)settings->threads, (int)settings->threads};
    struct cache cache;
    cache_init(&cache, &budget, (size_t)(CACHE_SHARE * (double)budget.limit));
    const struct store_policy policy = {.retention_seconds = (int64_t)settings->job_retention,
                                        .max_queued = (int64_t)settings->job_queue,
                                        .model_quota = (int64_t)settings->model_quota};
    const struct service service = {&budget, &cores, database, &cache, policy};
    const enum error_code code = serve_until_stopped(settings, listener, &service, failure);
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

static enum error_code run(const struct settings *settings, struct failure *failure)
{
    if (!tune_blas())
        return failure_set(
            failure, FAILURE_INTERNAL, "",
            "This is the serial build of OpenBLAS, which gives wrong results to concurrent "
            "callers. Install libopenblas0-pthread.");
    tune_allocator(settings->memory_limit);
    raise_file_limit();
    struct listener listener;
    struct database *database = NULL;
    TRY(listener_open(settings->host, (int)settings->port, settings->no_auth, &listener, failure));
    block_stop_signals();
    TRY(open_store(settings, &database, failure));
    const enum error_code code = serve(settings, &listener, database, failure);
    database->close(database);
    return code;
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct failure failure = {0};
    if (flags_parse(argc, argv, &settings, &failure) != ERR_NONE) {
        log_line("%s", failure.error.message);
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
    fit_to_machine(&settings);
    if (run(&settings, &failure) == ERR_NONE)
        return EXIT_SUCCESS;
    log_line("%s", failure.error.message);
    return EXIT_FAILURE;
}
