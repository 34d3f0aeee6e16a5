#include "server/tables/preview.h"

#include "server/codec/describe.h"
#include "server/codec/sparse.h"
#include "server/tables/samples.h"

static void write_cell(struct text cell, struct writer *writer)
{
    if (cell.size == 0 || cell_tag(cell) == TAG_NESTED)
        write_raw(writer, "null");
    else if (cell_tag(cell))
        write_raw(writer, cell_untagged(cell).data);
    else
        write_string(writer, cell.data);
}

static void write_value(const struct fit *fit, int c, int row, struct writer *writer)
{
    const struct fitted_column *column = &fit->columns[c];
    const enum column_type type = report_column(&fit->report, c)->type;
    const double value = column->survey.values[row];
    char date[DATE_SIZE];
    if (isnan(value) || type == COLUMN_NUMBER) {
        write_number(writer, value);
    } else if (type == COLUMN_DATE) {
        date_print(value, date);
        write_string(writer, date);
    } else if (type == COLUMN_BOOLEAN) {
        write_bool(writer, (c == fit->target ? fit->y.values[row].number : value) != 0);
    } else {
        write_string(writer, ((const char **)column->categories.names.items)[(int)value]);
    }
}

static void write_preview(const struct field *field, const void *member, struct writer *writer)
{
    const struct preview *preview = member;
    if (!preview->fit) {
        type_matrix.write(field, &preview->matrix, writer);
        return;
    }
    const struct table *table = preview->fit->reading->table;
    for (int c = 0; c < table->width; c++)
        preview->cursors[c] = table->columns[c].cells;
    write_open(writer, '[');
    for (int k = 0, passed = 0; k < preview->rows.size && !buffer_status(writer->out); k++) {
        const int row = preview->rows.values[k];
        write_open(writer, '{');
        for (int c = 0; c < table->width; c++) {
            write_key(writer, table->columns[c].name);
            if (report_column(&preview->fit->report, c)->type != COLUMN_TEXT) {
                write_value(preview->fit, c, row, writer);
                continue;
            }
            for (int i = passed; i < row; i++)
                cell_next(&preview->cursors[c]);
            write_cell(cell_next(&preview->cursors[c]), writer);
        }
        write_close(writer, '}');
        passed = row + 1;
    }
    write_close(writer, ']');
}

static void describe_preview(const struct field *field, struct describer *describer)
{
    (void)field;
    struct writer *writer = describer->writer;
    write_open(write_key(writer, "anyOf"), '[');
    write_open(writer, '{');
    type_list.describe(&(struct field){.item = &type_object, .schema = &row_schema}, describer);
    write_close(writer, '}');
    describe_schema_value(&compressed_schema, describer);
    write_close(writer, ']');
}

const struct field_type type_preview = {
    .size = sizeof(struct preview), .write = write_preview, .describe = describe_preview};
