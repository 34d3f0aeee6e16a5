/* The distinct words of a column, each in its commonest spelling. */
#pragma once

#include "server/tables/report.h"
#include "server/tables/survey.h"

struct categories {
    struct list names; /* in the scratch arena, sorted without regard to case */
    int filled;        /* the cells that have one */
    int merged;        /* those that spell it otherwise */
    bool too_many;     /* and then nothing else is set */
};

/* Sets each row's value to the place of its category, or NAN. With `literally`, words such as
 * "N/A" are categories too. */
enum error_code categories_find(const struct reading *reading, int column, bool literally, int most,
                                double *values, struct categories *found);

/* Copies the names into the arena of the results, and fills in the report. */
enum error_code categories_keep(const struct reading *reading, struct categories *categories,
                                struct column_report *report);
