/* Nested dissection by METIS. */
#pragma once

#include "core/linalg/matrix.h"

/* The arguments are as in ordering.h. False if METIS failed. */
bool dissection_order(const struct matrix *graph, int *order, int *place);
