/* How a job is shown, in replies and in events. */
#pragma once

#include "server/endpoints/endpoint.h"

extern const struct schema job_summary_schema; /* of a struct job */
extern const struct schema progress_schema;    /* of a struct progress */

struct job_view {
    struct job job;
    const char *result, *error; /* JSON, or NULL */
};

extern const struct schema job_view_schema;
