#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>

enum error_code error_invalid(struct error *error, const char *pointer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    (void)snprintf(error->pointer, sizeof error->pointer, "%s", pointer);
    return ERR_INVALID;
}
