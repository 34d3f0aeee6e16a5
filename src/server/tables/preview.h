/* Some rows of a table as they were read, for a reply. */
#pragma once

#include "server/tables/fit.h"

struct preview {
    const struct fit *fit; /* with its scratch arena still there; NULL for the matrix */
    struct indices rows;   /* among those in use, rising */
    const char **cursors;  /* room for one in each column */
    struct matrix matrix;
};

/* It is only written: as an array of objects, or as the matrix. */
extern const struct field_type type_preview;
