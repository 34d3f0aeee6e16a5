/* Runs endpoints, on a store in the working directory. */
#pragma once

#include "fuzz.h"
#include "server/endpoints/execute.h"

/* Made at the first call. */
const struct service *shared_service(struct memory_budget *budget);

/* Requires a reply or a refusal that is JSON, no internal error, and that any model that comes out
 * can be loaded again. request has its endpoint and any parameters. */
void serve(struct request request, struct text body, struct memory_budget *whole);

/* The input is a path with its query, a newline, and a file. A model that comes out is applied to
 * the same file. */
void serve_file(enum body_form form, char *input, size_t size, struct memory_budget *whole);
