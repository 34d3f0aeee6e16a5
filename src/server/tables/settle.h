/* Decides how a column's numbers or dates are written, or says why that cannot be told. */
#pragma once

#include "server/tables/report.h"
#include "server/tables/survey.h"

/* For numbers and dates, the conventions that some column of the table shows. */
struct evidence {
    bool shown[2][2];
};

void evidence_add(struct evidence *evidence, const struct survey *survey);

/* Leaves the right values in the survey, and what was found in the report. trained is the column
 * of the model that is being applied, or NULL. */
enum error_code survey_settle(const struct reading *reading, const struct evidence *evidence,
                              const struct recipe_column *trained, struct survey *survey,
                              struct column_report *report);
