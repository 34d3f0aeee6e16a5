/* What the two drivers have in common. */
#pragma once

#include "server/store/database.h"

struct dialect {
    const char *now, *skip_locked;
};

/* Checks the query against the limits, and writes its SQL in the dialect. */
enum error_code driver_translate(const struct dialect *dialect, const struct query *query,
                                 char sql[SQL_MAX_LENGTH], struct failure *failure);

enum error_code driver_fail_full(struct failure *failure);
enum error_code driver_fail_too_large(struct failure *failure);
