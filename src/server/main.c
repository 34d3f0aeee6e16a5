/* Reads the settings, and opens what the daemon needs. */
#include "server/base/log.h"
#include "server/daemon.h"
#include "server/process/defaults.h"
#include "server/process/self_test.h"
#include "server/process/signals.h"
#include "server/process/tuning.h"

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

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
    const enum error_code code = daemon_serve(daemon, failure);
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
