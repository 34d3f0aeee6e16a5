/* The settings whose defaults follow the machine. */
#pragma once

#include "server/process/flags.h"
#include "server/process/resources.h"

/* Fills in threads, memory_limit and max_connections where they are 0. */
void defaults_fit(struct settings *settings, struct resources available, size_t connection_bytes);

/* Lowers max_connections until descriptors are left for probes and for the store. */
void defaults_fit_files(struct settings *settings, size_t most_files);
