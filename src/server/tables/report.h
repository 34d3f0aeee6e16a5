/* The field table of a reply: how the data was read. */
#pragma once

#include "server/tables/table.h"

enum column_role { ROLE_FEATURE, ROLE_TARGET, ROLE_WEIGHT, ROLE_LEFT_OUT };

struct column_report {
    const char *name;
    enum column_role role;
    enum column_type type;
    int empty, distinct, merged, unseen;
    bool has_distinct, has_merged, has_unseen;
    struct conventions conventions;
    const char *unit, *reason;
};

enum { REPORTED_ROWS = 100 };

struct row_report {
    int row, line;
    bool has_line;
    const char *reason;
};

struct table_report {
    bool present;
    int rows, rows_used;
    struct setting delimiter;
    int header;
    struct list columns, rows_left_out;
    struct indices lines;
};

extern const struct schema table_report_schema;
extern const char *const COLUMN_TYPE_NAMES[];

/* NOLINTBEGIN(bugprone-macro-parentheses): member names cannot be parenthesised */
#define FIELD_TABLE_REPORT(record, member)                                \
    FIELD_OBJECT("table", record, member, .schema = &table_report_schema, \
                 GIVEN(record, member.present), .doc = "How a table or a file was read.")
/* NOLINTEND(bugprone-macro-parentheses) */

/* Starts with all rows in use, and each column as text that is left out. */
enum error_code report_begin(const struct table *table, struct arena *arena,
                             struct table_report *report);

static inline struct table_report report_of_matrix(const struct matrix *X)
{
    return (struct table_report){.present = true, .rows = X->rows, .rows_used = X->rows};
}

void report_leave_out_row(struct table_report *report, const struct table *table, int row,
                          const char *reason);

static inline struct column_report *report_column(const struct table_report *report, int column)
{
    return (struct column_report *)report->columns.items + column;
}

/* Counts the empty cells of the columns that were not read. */
void report_finish(struct table_report *report, const struct table *table);
