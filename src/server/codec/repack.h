/* Packs the arrays of a reply that was written earlier, and is now only text. */
#pragma once

#include "server/codec/schema.h"

/* *packed is in the arena, and is what a packed writer gives for the table, but with a NaN for each
 * null in an array. Members that the table does not know are kept as they are. */
enum error_code repack(const struct schema *schema, const char *json, struct arena *arena,
                       struct failure *failure, const char **packed);
