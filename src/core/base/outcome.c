#include "core/base/outcome.h"

#include <stdarg.h>
#include <stdio.h>

void warnings_add(struct warnings *warnings, struct arena *arena, const char *format, ...)
{
    enum { LONGEST = 512 };
    struct warning *added = arena_alloc(arena, 1, sizeof *added + LONGEST);
    if (!added)
        return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(added->text, LONGEST, format, arguments);
    va_end(arguments);
    added->next = NULL;
    if (warnings->last)
        warnings->last->next = added;
    else
        warnings->first = added;
    warnings->last = added;
}
