#include "server/base/failure.h"

#include <stdarg.h>
#include <stdio.h>

enum error_code failure_set(struct failure *failure, enum failure_kind kind, const char *pointer,
                            const char *format, ...)
{
    struct failure filled = {.kind = kind}; /* the arguments may point into *failure */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(filled.error.message, sizeof filled.error.message, format, arguments);
    va_end(arguments);
    (void)snprintf(filled.error.pointer, sizeof filled.error.pointer, "%s", pointer);
    *failure = filled;
    return ERR_INVALID;
}

enum error_code fail_for_shutdown(struct failure *failure)
{
    return failure_set(failure, FAILURE_UNAVAILABLE, "",
                       "The daemon is shutting down. Send the request again.");
}

enum error_code fail_for_system_memory(struct failure *failure)
{
    return failure_set(failure, FAILURE_TOO_LARGE, "",
                       "The system refused memory that the limit allows. Send a smaller problem, "
                       "or lower --memory-limit to what the machine has.");
}
