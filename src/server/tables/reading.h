/* What the steps that read one request's data have in common. */
#pragma once

#include "core/base/outcome.h"
#include "server/tables/table.h"

struct reading {
    const struct dialect *dialect;
    struct arena *arena;   /* for the results */
    struct arena *scratch; /* its child, for the rest */
    struct failure *failure;
    struct warnings *warnings;
    struct table *table;
    struct dictionary missing;         /* the words that the caller says mean an empty cell */
    struct dictionary missing_numbers; /* the bytes of those that are numbers */
};

/* Sets the table, in the scratch arena. source is UTF-8 with no NUL but the one after it. expected
 * holds, as words, names that the header is known to have. */
enum error_code csv_read(struct reading *reading, struct text source,
                         const struct dictionary *expected);

#define LINE_BREAK_ADVICE "curl -d strips line breaks; use --data-binary @file."
