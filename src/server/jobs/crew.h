/* The jobs that this daemon is running, one for each core and a few guests. One thread, the
 * runner's, calls everything but crew_cancel(). */
#pragma once

#include "server/endpoints/endpoint.h"

struct crew;

/* on_vacancy is called, on another thread, whenever a job is over. NULL if threads or memory ran
 * out. runner is the id under which it claims. */
struct crew *crew_create(const struct service *service, const char *runner,
                         void (*on_vacancy)(void *context), void *context);

int crew_busy(const struct crew *crew);

/* Claims and starts jobs while there is room. */
enum error_code crew_fill(struct crew *crew, struct failure *failure);

/* Stops the jobs whose claims are lost, and hands back the claims that no one is working on. */
enum error_code crew_reconcile(struct crew *crew, struct failure *failure);

/* Writes the progress that is new. */
enum error_code crew_report(struct crew *crew, struct failure *failure);

/* Stops the job if it is here, or all of them if id is NULL. */
void crew_cancel(struct crew *crew, const char *id);

/* Stops all jobs and waits for them. */
void crew_dismiss(struct crew *crew);

void crew_free(struct crew *crew);
