/* The daemon's settings, from flags and from CONVEXD_ variables. */
#pragma once

#include "server/base/failure.h"

#include <stdbool.h>
#include <stdio.h>

enum { FLAG_LIST_SIZE = 4096 };
enum { MAX_THREADS = 128 }; /* OpenBLAS has work space for a limited number of callers */

struct settings {
    const char *host, *data_dir;
    const char *database;      /* NULL for SQLite */
    const char *api_keys_file; /* or NULL */
    char cors_origins[FLAG_LIST_SIZE],
        allowed_hosts[FLAG_LIST_SIZE]; /* each entry ends in a comma */
    size_t port, queue, max_body;
    size_t time_limit, max_time_limit, memory_wait, transfer_timeout;
    size_t max_connections; /* 0 to follow the queue and the memory */
    size_t drain_delay, drain_timeout;
    size_t job_queue, job_retention, job_lease, model_quota;
    size_t threads, memory_limit; /* 0 for what the machine allows */
    bool no_auth, no_request_log, help, version;
};

/* Defaults, then variables, then flags. Each overrides the one before. */
enum error_code flags_parse(int argc, char *const *argv, struct settings *settings,
                            struct failure *failure);

void flags_print_help(FILE *out);
