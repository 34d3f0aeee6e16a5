#include "server/process/defaults.h"

#include <math.h>

enum { FEWEST_CONNECTIONS = 256, SPARE_CONNECTIONS = 1024 };
enum { SPARE_FILES = 128 }; /* for the connections past the limit, and for all other files */

/* The rest is for what the budget does not see: half for connections, and half for code, stacks and
 * kept blocks. */
static const double BUDGET_SHARE = 0.75;

void defaults_fit(struct settings *settings, struct resources available, size_t connection_bytes)
{
    if (settings->threads == 0)
        settings->threads = (size_t)fmin(ceil(available.cores), MAX_THREADS);
    if (settings->memory_limit == 0)
        settings->memory_limit = (size_t)(BUDGET_SHARE * available.bytes);
    const double rest = available.bytes - (double)settings->memory_limit;
    const double affordable = fmax(rest / 2 / (double)connection_bytes, FEWEST_CONNECTIONS);
    if (settings->max_connections == 0)
        settings->max_connections =
            (size_t)fmin((double)(3 * settings->queue + SPARE_CONNECTIONS), affordable);
}

void defaults_fit_files(struct settings *settings, size_t most_files)
{
    const double room = fmax((double)most_files - SPARE_FILES, (double)most_files / 2);
    settings->max_connections = (size_t)fmin((double)settings->max_connections, room);
}
