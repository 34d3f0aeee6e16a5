/* What the log and the metrics keep of a request: nothing of its body, query or key. */
#pragma once

#include "server/endpoints/execute.h"
#include "server/endpoints/routes.h"

struct visit {
    double began;               /* on clock_seconds() */
    char method[16], path[128]; /* cut short if need be */
    const char *request_id, *caller;
    const struct route *route; /* or NULL */
    const char *job;           /* the one that it became, or NULL */
    unsigned status;
    size_t bytes_in, bytes_out;
};

/* No reply has this status. It is nginx's number. */
enum { STATUS_CLIENT_LEFT = 499 };

void visit_begin(struct visit *visit, const char *method, const char *path);

void visit_count(const struct visit *visit, struct metrics *metrics);
void visit_log(const struct visit *visit, const struct request *request);
