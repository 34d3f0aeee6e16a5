/* The SQL that the files on jobs share, and how they read its rows. */
#pragma once

#include "server/store/jobs.h"

#define JOB_COLUMNS                                                                     \
    "id, route, state, created, started, finished, expires, attempt, alone, progress, " \
    "fingerprint, owner"
enum { JOB_COLUMN_COUNT = 12 };

/* The assignments for a job that ends. $1 is the retention in seconds. */
#define JOB_ENDS "finished = {now}, expires = {now} + $1 * 1000000"

/* And for one that goes back to the queue. */
#define JOB_WAITS "state = 'queued', started = 0, progress = ''"

/* For on_row, with a struct job as the context. */
enum error_code job_keep_row(void *context, const struct sql_value *columns);
