/* What PostgreSQL's errors mean to a caller. */
#pragma once

#include "server/base/failure.h"

#include <libpq-fe.h>

/* FAILURE_UNAVAILABLE, with the first line of the reason. */
enum error_code postgres_fail_for_now(const char *reason, struct failure *failure);

/* ERR_NONE if the statement succeeded. */
enum error_code postgres_check_result(const PGresult *result, struct failure *failure);
