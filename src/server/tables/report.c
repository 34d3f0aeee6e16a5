#include "server/tables/report.h"

const char *const COLUMN_TYPE_NAMES[] = {
    [COLUMN_NUMBER] = "number",     [COLUMN_DATE] = "date", [COLUMN_BOOLEAN] = "boolean",
    [COLUMN_CATEGORY] = "category", [COLUMN_TEXT] = "text", NULL};

static const struct field column_fields[] = {
    FIELD_STRING("name", struct column_report, name, .required = true),
    FIELD_CHOICE("role", struct column_report, role, .required = true,
                 .choices = CHOICES("feature", "target", "weight", "left_out")),
    FIELD_CHOICE("type", struct column_report, type, .required = true, .choices = COLUMN_TYPE_NAMES,
                 .doc = "text for a column that was not read."),
    FIELD_INTEGER("empty", struct column_report, empty, .required = true,
                  .doc = "The cells without a value."),
    FIELD_INTEGER("distinct", struct column_report, distinct,
                  GIVEN(struct column_report, has_distinct), .doc = "The number of categories."),
    FIELD_INTEGER("merged", struct column_report, merged, GIVEN(struct column_report, has_merged),
                  .doc = "The cells whose case or spacing differs from their category's."),
    FIELD_INTEGER("unseen", struct column_report, unseen, GIVEN(struct column_report, has_unseen),
                  .doc = "The cells with a category that the model does not know."),
    FIELDS_OF(struct column_report, conventions, .schema = &conventions_schema),
    FIELD_STRING("unit", struct column_report, unit, .doc = "A currency, or %."),
    FIELD_STRING("reason", struct column_report, reason, .doc = "Why it was left out."),
    {0},
};

static const struct schema column_schema =
    REPLY_SCHEMA(struct column_report, column_fields, .name = "ColumnReport");

static const struct field row_fields[] = {
    FIELD_INTEGER("row", struct row_report, row, .required = true,
                  .doc = "Among the data rows as they were sent, from 0."),
    FIELD_INTEGER("line", struct row_report, line, GIVEN(struct row_report, has_line),
                  .doc = "Of a file, from 1."),
    FIELD_STRING("reason", struct row_report, reason, .required = true),
    {0},
};

static const struct schema row_report_schema =
    REPLY_SCHEMA(struct row_report, row_fields, .name = "RowReport");

static const struct field report_fields[] = {
    FIELD_INTEGER("rows", struct table_report, rows, .required = true,
                  .doc = "The data rows that were sent."),
    FIELD_INTEGER("rows_used", struct table_report, rows_used, .required = true),
    FIELD_CHOICE("delimiter", struct table_report, delimiter.value, .choices = DELIMITER_NAMES,
                 GIVEN(struct table_report, delimiter.known)),
    FIELD_INTEGER("header", struct table_report, header,
                  GIVEN(struct table_report, delimiter.known),
                  .doc = "The line that named the columns, or 0."),
    FIELD_LIST("columns", struct table_report, columns, .item = &type_object,
               .schema = &column_schema, .required = true, .doc = "In the order sent."),
    FIELD_LIST("rows_left_out", struct table_report, rows_left_out, .item = &type_object,
               .schema = &row_report_schema, .required = true, .doc = "The first 100."),
    FIELD_INDICES("lines", struct table_report, lines,
                  .doc = "In a prediction from a CSV with empty rows or subtotals among its data: "
                         "the line of each entry."),
    {0},
};

const struct schema table_report_schema =
    REPLY_SCHEMA(struct table_report, report_fields, .name = "TableReport");

enum error_code report_begin(const struct table *table, struct arena *arena,
                             struct table_report *report)
{
    *report = (struct table_report){
        .present = true,
        .rows = table->rows,
        .rows_used = table->rows,
        .delimiter = table->delimiter,
        .header = table->header,
        .columns = {table->width, ARENA_NEW(arena, struct column_report, table->width)},
        .rows_left_out = {0, ARENA_NEW(arena, struct row_report, REPORTED_ROWS)}};
    TRY(arena_status(arena));
    for (int c = 0; c < table->width; c++)
        *report_column(report, c) =
            (struct column_report){.name = text_keep(text_of(table->columns[c].name), arena),
                                   .role = ROLE_LEFT_OUT,
                                   .type = COLUMN_TEXT};
    return arena_status(arena);
}

void report_leave_out_row(struct table_report *report, const struct table *table, int row,
                          const char *reason)
{
    struct list *list = &report->rows_left_out;
    report->rows_used--;
    if (list->count < REPORTED_ROWS)
        ((struct row_report *)list->items)[list->count++] =
            (struct row_report){row, table->lines ? table->lines[row] : 0, table->lines, reason};
}

void report_finish(struct table_report *report, const struct table *table)
{
    for (int c = 0; c < table->width; c++) {
        struct column_report *column = report_column(report, c);
        if (column->type != COLUMN_TEXT)
            continue;
        const char *at = table->columns[c].cells;
        column->empty = 0;
        for (int i = 0; i < table->rows; i++)
            column->empty += cell_next(&at).size == 0;
    }
}
