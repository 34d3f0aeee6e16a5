/* The rows that a model is applied to, in whichever form they were sent. */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/tables/apply.h"
#include "server/tables/samples.h"

struct new_rows {
    struct samples_sent sent;
    struct dialect dialect;
};

/* For a struct with the member rows. */
#define FIELDS_NEW_ROWS(record, description)                                  \
    FIELD_SAMPLES(record, rows.sent, .required = true, .doc = (description)), \
        FIELDS_OF(record, rows.dialect, .schema = &dialect_schema)

/* The features of the rows, for a model of that width. */
enum error_code new_rows_prepare(const struct new_rows *rows, const struct preparation *preparation,
                                 int width, struct call *call, struct table_report *report,
                                 struct warnings *warnings, struct matrix *X);
