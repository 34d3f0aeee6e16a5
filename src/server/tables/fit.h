/* Makes the recipe of a table that is to be learned from. */
#pragma once

#include "server/codec/labels.h"
#include "server/tables/identifiers.h"

enum target_use { TARGET_LABELS, TARGET_QUANTITIES, TARGET_UNUSED };

/* What is known of one column. Its role and type are in the report. */
struct fitted_column {
    struct setting wanted_type;
    struct survey survey; /* its values are the column's, of any type */
    struct categories categories;
    enum suspicion suspicion;
};

struct fit {
    struct reading *reading;
    const struct column_choices *choices;
    enum target_use use;
    const char *weight_column;
    struct vector weights; /* one for each row sent, or empty; afterwards for each row in use */
    struct labels y;       /* likewise */

    struct labels classes; /* with places, if the labels are words from a column */
    const int *places;
    struct preparation preparation;
    struct table_report report;

    /* In the scratch arena: */
    struct fitted_column *columns; /* of the table */
    const double **values;         /* of the recipe's columns */
    int target, weight;            /* columns, or NOT_FOUND */
};

/* Takes the members down to y, and fills in the rest. It removes rows from the reading's table. */
enum error_code table_fit(struct fit *fit);
