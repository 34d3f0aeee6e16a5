/* The steps of table_fit(), in their order. */
#pragma once

#include "server/tables/fit.h"
#include "server/tables/settle.h"

/* Finds the columns that the request names. */
enum error_code fit_assign_roles(struct fit *fit);

/* Leaves out the rows without a target or a weight. */
enum error_code fit_select_rows(struct fit *fit);

/* Decides the type of a feature, or leaves it out. */
enum error_code fit_survey_feature(struct fit *fit, int column);

/* Completes a feature once all are surveyed, or leaves it out. */
enum error_code fit_settle_feature(struct fit *fit, const struct evidence *evidence, int column);

/* The same two for the target and the weights. */
enum error_code fit_survey_answers(struct fit *fit);
enum error_code fit_settle_answers(struct fit *fit, const struct evidence *evidence);

static inline bool wants_type(const struct fitted_column *column, enum column_type type)
{
    return column->wanted_type.known && column->wanted_type.value == type;
}
