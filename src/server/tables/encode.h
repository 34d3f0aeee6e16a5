/* From the values of a recipe's columns to the matrix of its features. */
#pragma once

#include "server/tables/recipe.h"

/* values has, for each column, one for each row: a number, or the place of a category, or NAN.
 * The matrix is sparse if categories make it mostly zeros. */
enum error_code recipe_encode(const struct recipe *recipe, const double *const *values, int rows,
                              struct arena *arena, struct failure *failure, struct matrix *X);
