#include "server/store/postgres_errors.h"

#include "server/store/driver.h"

enum error_code postgres_fail_for_now(const char *reason, struct failure *failure)
{
    return failure_set(failure, FAILURE_UNAVAILABLE, "",
                       "The store failed: %.*s. Check the database, and try again.",
                       (int)strcspn(reason, "\n"), reason);
}

/* By the classes of appendix A in PostgreSQL's manual: connection, transaction state (a standby is
 * read-only), rollback, resources, locks, operator intervention, and the operating system. */
static bool may_pass(const char *state)
{
    static const char *const CLASSES[] = {"08", "25", "40", "53", "55", "57", "58", NULL};
    for (const char *const *each = CLASSES; *each; each++)
        if (strncmp(state, *each, 2) == 0)
            return true;
    return false;
}

enum error_code postgres_check_result(const PGresult *result, struct failure *failure)
{
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return ERR_NONE;
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *reason = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !reason)
        return postgres_fail_for_now(PQresultErrorMessage(result), failure);
    if (strcmp(state, "53100") == 0) /* disk_full */
        return driver_fail_full(failure);
    if (strcmp(state, "54000") == 0) /* program_limit_exceeded */
        return driver_fail_too_large(failure);
    if (strncmp(state, "22", 2) == 0) /* data_exception */
        return failure_set(failure, FAILURE_WRONG, "",
                           "The store cannot take this text: %s. Send UTF-8.", reason);
    if (may_pass(state))
        return postgres_fail_for_now(reason, failure);
    return failure_set(failure, FAILURE_INTERNAL, "",
                       "The store refused a statement: %s. Check the database's tables and the "
                       "daemon's rights to them.",
                       reason);
}
