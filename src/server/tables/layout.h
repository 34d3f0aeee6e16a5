/* Finds the delimiter and the header of a CSV from its first rows. */
#pragma once

#include "server/tables/records.h"

struct layout {
    enum delimiter delimiter;
    struct cursor start; /* of the header, or of the first row if there is none */
    bool na_is_empty;
};

/* expected holds, as words, names that the header is known to have. */
enum error_code layout_find(struct cursor file, const struct dialect *dialect,
                            const struct dictionary *expected, struct arena *arena,
                            struct failure *failure, struct layout *layout);
