#include "core/linalg/blas.h"
#include "server/base/log.h"
#include "server/http/server.h"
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

/* Threads inherit the mask, so only await_stop() sees these signals. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a store error, not a crash */
    return signals;
}

static void await_stop(struct server *server, const sigset_t *signals)
{
    const struct timespec tick = {.tv_nsec = SERVER_TICK_MILLISECONDS * 1000000L};
    double trimmed = clock_seconds();
    while (sigtimedwait(signals, NULL, &tick) < 0) {
        const bool busy = server_tick(server);
        if (!busy && clock_seconds() > trimmed + TRIM_SECONDS) {
            release_spare_memory();
            trimmed = clock_seconds();
        }
    }
}

static enum error_code serve(const struct settings *settings, const struct listener *listener,
                             struct database *database, struct failure *failure)
{
    TRY(migrations_apply(database, failure));
    const sigset_t signals = block_stop_signals();
    struct memory_budget budget = {.limit = settings->memory_limit};
    struct core_budget cores = {(int)settings->threads, (int)settings->threads};
    struct cache cache;
    cache_init(&cache, &budget, (size_t)(CACHE_SHARE * (double)budget.limit));
    const struct service service = {&budget, &cores, database, &cache};
    const struct server_limits limits = {(int)settings->queue, settings->max_body};
    struct server *server = server_start(listener, &service, limits);
    if (!server)
        return failure_set(failure, FAILURE_INTERNAL, "", "Cannot start threads. Lower --threads.");
    log_line("listening on %s (version %s, threads %d, memory %zu MiB, BLAS kernel %s, data in %s)",
             listener->url, CONVEXD_VERSION, cores.total, budget.limit >> 20, blas_kernel_name(),
             settings->data_dir);
    await_stop(server, &signals);
    log_line("stopping");
    server_stop(server);
    cache_destroy(&cache);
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
    if (sqlite_open(settings->data_dir, &database, failure) != ERR_NONE)
        return failure_set(failure, failure->kind, "", "Cannot use --data-dir %s. %s",
                           settings->data_dir, failure->error.message);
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
