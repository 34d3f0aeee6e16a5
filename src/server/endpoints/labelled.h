/* The rows and labels that a model is learned from, in whichever form they were sent. */
#pragma once

#include "server/endpoints/endpoint.h"
#include "server/tables/fit.h"
#include "server/tables/samples.h"

struct labelled {
    struct samples_sent sent;
    struct labels y;
    struct column_choices choices;
    struct dialect dialect;
    struct weights weights;

    /* After labelled_prepare(), which also makes y and weights fit X: */
    struct matrix X;
    const int *row_numbers; /* as they were sent; NULL unless some rows were left out */
    struct preparation preparation;
    struct table_report report;
    struct warnings warnings;
    bool is_table;

    struct labels classes; /* after labelled_classify() */
    const int *places;     /* of each row's label in classes */
};

/* The fields beside X, y and sample_weight, for a struct with the member data. */
#define FIELDS_TABLE_OPTIONS(record)                                   \
    FIELDS_OF(record, data.choices, .schema = &column_choices_schema), \
        FIELDS_OF(record, data.dialect, .schema = &dialect_schema)

/* Whether the request has X, or a file in its place. */
bool labelled_was_sent(const struct labelled *data, const struct call *call);

enum error_code labelled_prepare(struct labelled *data, enum target_use use, struct call *call);

/* Its first part: for a table, fills *fit, with the reading's scratch arena still in use. */
enum error_code labelled_read(struct labelled *data, enum target_use use, const struct call *call,
                              struct reading *reading, struct fit *fit);

/* Checks that X and y agree, and finds the classes. */
enum error_code labelled_classify(struct labelled *data, const struct task *task);

/* Checks that X and y agree, and takes y as the numbers to predict. */
enum error_code labelled_targets(const struct labelled *data, const struct task *task,
                                 const double **targets);

/* Passes on the result of a solver, which knows the target as y. */
enum error_code labelled_blame(const struct labelled *data, enum error_code code,
                               struct error *error);

/* Adds what reading had to say. */
void labelled_warn(const struct labelled *data, struct arena *arena, struct warnings *warnings);
