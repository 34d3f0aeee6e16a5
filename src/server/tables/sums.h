/* Finds a row of sums by its arithmetic, whatever it is called. */
#pragma once

#include "server/tables/table.h"

/* The first of the last few rows that holds the sums of those above it, provided that no later one
 * is better filled; otherwise `rows`. Only the first `rows` of the table are looked at. */
int sums_find(const struct table *table, int rows);
