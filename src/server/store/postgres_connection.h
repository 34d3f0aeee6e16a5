/* One connection to PostgreSQL, with limits on how long a call waits. */
#pragma once

#include "server/store/database.h"

#include <libpq-fe.h>
#include <stdatomic.h>

struct connection {
    PGconn *handle; /* NULL while there is none */
    bool swollen;   /* by a large document, since libpq never shrinks its buffers */
};

/* When to give up on a server that says nothing. */
struct patience {
    double seconds;
    const atomic_bool *unreachable; /* may be NULL; ends the wait early */
};

/* Refuses a URL that libpq would quote, or whose password it would take for another part. */
enum error_code postgres_check_url(const char *url, struct failure *failure);

enum error_code postgres_connect(const char *url, struct connection *connection,
                                 struct failure *failure);
void postgres_disconnect(struct connection *connection);

enum error_code postgres_run(struct connection *connection, const struct query *query,
                             struct patience patience, struct failure *failure);

/* Whether it is outside any transaction, and the server has not closed it. */
bool postgres_is_reusable(const struct connection *connection);
