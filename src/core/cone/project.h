/* The way back into the cone for a point that has left it. */
#pragma once

#include "core/cone/cone.h"

/* Raises every eigenvalue of v to at least least, which must be positive. ERR_PIVOT if a
 * semidefinite block is not finite. Temporaries are taken from the arena and given back. */
enum error_code cone_project(const struct cone *cone, double least, struct arena *arena, double *v);
