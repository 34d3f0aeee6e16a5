/* The solver's outcomes within a reply of any shape, which its field table leads to. */
#pragma once

#include "server/endpoints/endpoint.h"

/* Says so in the reply, if the daemon's greatest time limit stopped the solve. schema may be NULL.
 */
void outcomes_warn(const struct call *call, const struct schema *schema, void *reply);

/* Adds them to the metrics. Returns the name of their status, "mixed", or NULL if there is none. */
const char *outcomes_count(const struct call *call, const struct endpoint *endpoint, void *reply);
