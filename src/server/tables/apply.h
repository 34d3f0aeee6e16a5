/* Prepares new rows as a model's training rows were prepared. */
#pragma once

#include "server/tables/reading.h"
#include "server/tables/recipe.h"
#include "server/tables/report.h"

/* From the reading's table, by the names of its columns. */
enum error_code recipe_apply(struct reading *reading, const struct recipe *recipe,
                             struct table_report *report, struct matrix *X);

/* From a matrix of the recipe's columns in their order, in place of X. */
enum error_code recipe_apply_to_matrix(const struct reading *reading, const struct recipe *recipe,
                                       struct matrix *X);

/* For a model of that width without a recipe: the table's columns as numbers, in their order. */
enum error_code table_as_matrix(struct reading *reading, int width, struct table_report *report,
                                struct matrix *X);
