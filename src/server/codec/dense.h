/* Dense arrays in every form: a number, a list, rows, or packed. */
#pragma once

#include "server/codec/reader.h"

/* Which infinity, if any, an entry may be. */
enum entry_rule { ENTRIES_FINITE, ENTRIES_LOWER_BOUNDS, ENTRIES_UPPER_BOUNDS };

/* The values are in the reader's arena, with each spelling of "no bound" made an infinity. */
enum error_code dense_read(const struct json *json, enum entry_rule rule,
                           const struct reader *reader, struct numbers *out);

/* Refuses an array that is neither one row nor one column, and makes it one row. */
enum error_code dense_flatten(const struct reader *reader, struct numbers *numbers);
