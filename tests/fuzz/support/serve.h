/* Runs an endpoint as a worker would, on an empty store. */
#pragma once

#include "fuzz.h"
#include "server/endpoints/execute.h"

/* Requires a reply or a refusal that is JSON, no internal error, and that any model that comes out
 * can be loaded again. request has its endpoint and any parameters. */
void serve(struct request request, struct text body, struct memory_budget *whole);
