/* Turns a solving request into a job. */
#pragma once

#include "server/endpoints/execute.h"

/* Returns once *job is on disk, or false after filling *failure. key may be NULL. */
bool job_submit(const struct service *service, struct request *request, const char *key,
                struct job *job, struct failure *failure);
