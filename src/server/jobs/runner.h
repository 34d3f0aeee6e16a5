/* The thread that keeps jobs moving: it holds this daemon's lease, claims work for the crew, takes
 * over from runners that died, and deletes what has expired. It also acts on the store's notices.
 */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/jobs/changes.h"

struct runner;

/* NULL if threads or memory ran out. service and changes must outlive it. */
struct runner *runner_start(const struct service *service, int64_t lease_seconds,
                            struct job_changes *changes);

/* Stops the running jobs and queues them again. */
void runner_stop(struct runner *runner);

/* Call after runner_stop(). Until then, notices still reach the cache. */
void runner_free(struct runner *runner);
