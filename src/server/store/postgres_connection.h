/* One connection to PostgreSQL, with limits on how long a call waits. */
#pragma once

#include "server/store/database.h"

#include <libpq-fe.h>
#include <stdatomic.h>

/* When to give up on a server that says nothing. */
struct patience {
    double seconds;
    const atomic_bool *unreachable; /* may be NULL; ends the wait early */
};

/* Refuses a URL that libpq would quote, or whose password it would take for another part. */
enum error_code postgres_check_url(const char *url, struct failure *failure);

enum error_code postgres_connect(const char *url, PGconn **out, struct failure *failure);

enum error_code postgres_run(PGconn *connection, const struct query *query,
                             struct patience patience, struct failure *failure);

/* Whether it is outside any transaction, and the server has not closed it. */
bool postgres_is_reusable(PGconn *connection);
