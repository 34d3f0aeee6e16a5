/* The sets of columns that the rows of matrices tie together, by union and find. */
#pragma once

#include "core/linalg/matrix.h"

struct components {
    int columns, count;
    int *parent;
};

/* Each column starts alone. */
enum error_code components_create(int columns, struct arena *arena, struct components *components);

/* Joins the columns in which a row of M is nonzero. */
void components_join(struct components *components, const struct matrix *M);

/* Numbers the components from zero. label gets one for each column of M and then one for each row;
 * an empty row gets zero. */
void components_label(struct components *components, const struct matrix *M, int *label);
