/* A CSV as a table: its header, its rows, and what stands below them. */
#include "server/tables/builder.h"
#include "server/tables/layout.h"
#include "server/tables/quantity.h"
#include "server/tables/reading.h"
#include "server/tables/sums.h"

#include <sys/param.h>

/* Lines of one kind, for a warning. */
struct tally {
    int count, first_line;
};

struct csv {
    struct reading *reading;
    struct records records;
    struct table_builder builder;
    struct buffer lines;
    struct text header; /* its cells, end to end */
    struct tally short_rows, repeated_headers, gaps, totals;
    struct tally footer; /* the latest rows, as long as they look like totals or notes */
    int first_labelled;  /* the first row that begins with a word such as Total, or NOT_FOUND */
    int last_count, most_filled; /* the cells of the latest row of data, and of the fullest */
    int total_filled;            /* those of a total that no data has followed, or 0 */
    bool after_gap, na_is_empty;
};

static void tally_add(struct tally *tally, int line)
{
    if (tally->count++ == 0)
        tally->first_line = line;
}

static struct text record_text(const struct records *records)
{
    return (struct text){records->text.data, records->text.size};
}

static int first_filled(const struct records *records)
{
    int first = 0;
    while (first + 1 < records->count && records->cells[first].size == 0)
        first++;
    return first;
}

/* The label's word must not have begun a row of data, and only numbers may follow it. */
static bool is_summary(const struct csv *csv, enum summary label)
{
    enum { MANY_ROWS = 10 }; /* among fewer, "Average" may be a category's only row */
    const struct records *records = &csv->records;
    const int data_rows = csv->builder.table->rows - csv->footer.count;
    const bool below_data =
        csv->total_filled > 0 || csv->footer.count > 0 || data_rows >= MANY_ROWS;
    if (label == NO_SUMMARY || (label == SUMMARY_STATISTIC && !below_data) || records->filled < 2 ||
        (csv->first_labelled != NOT_FOUND && csv->first_labelled < data_rows))
        return false;
    struct quantity quantity;
    for (int k = first_filled(records) + 1; k < records->count; k++)
        if (!cell_is_placeholder(records->cells[k]) && !number_parse(records->cells[k], &quantity))
            return false;
    return true;
}

static bool is_note(const struct csv *csv)
{
    const struct records *records = &csv->records;
    const int width = csv->builder.table->width;
    struct quantity quantity;
    return records->filled == 1 && records->cells[0].size > 0 && width > 1 &&
           (csv->after_gap || csv->footer.count > 0 || *records->cells[0].data == '*' ||
            strstr(records->cells[0].data, ": ") || (records->count == 1 && width > 2)) &&
           !number_parse(records->cells[0], &quantity);
}

/* As 1,234 without quotes is. */
static bool may_be_split_number(const struct records *records)
{
    static const char DIGITS[] = "0123456789";
    for (int k = 1; k < records->count; k++) {
        const struct text before = records->cells[k - 1];
        if (before.size > 0 && is_digit(before.data[before.size - 1]) &&
            strspn(records->cells[k].data, DIGITS) == 3)
            return true;
    }
    return false;
}

/* Empty cells beyond the last column are harmless, unless a cell that was split pushed them there.
 */
static enum error_code check_width(const struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct table *table = csv->builder.table;
    bool too_long = records->count > table->width && csv->last_count == table->width &&
                    table->delimiter.value == BY_COMMA && may_be_split_number(records);
    for (int k = table->width; k < records->count; k++)
        too_long |= records->cells[k].size > 0;
    if (!too_long)
        return ERR_NONE;
    return failure_set(csv->reading->failure, FAILURE_WRONG, "/X",
                       "Line %d has %d cells, but there are %d columns. Put double quotes round a "
                       "cell with a %s in it, or set delimiter or header.",
                       records->start.line, records->count, table->width,
                       DELIMITER_NAMES[table->delimiter.value]);
}

/* A total with fewer cells than the data may stand anywhere. Any other summary, and a note, is a
 * row for now, and is cut off if no data follows. */
static bool take_for_total(struct csv *csv)
{
    const struct records *records = &csv->records;
    const int rows = csv->builder.table->rows;
    const enum summary label = cell_summary(records->cells[first_filled(records)]);
    const bool summary = is_summary(csv, label);
    if (summary && label == SUMMARY_TOTAL && records->filled < csv->most_filled) {
        tally_add(&csv->totals, records->start.line);
        csv->total_filled = records->filled;
        return true;
    }
    if (label != NO_SUMMARY && csv->first_labelled == NOT_FOUND)
        csv->first_labelled = rows;
    if (rows > 0 && (summary || is_note(csv) ||
                     (records->filled > 0 && records->filled <= csv->total_filled))) {
        tally_add(&csv->footer, records->start.line);
    } else {
        csv->footer.count = csv->total_filled = 0;
        csv->last_count = records->count;
        csv->most_filled = MAX(csv->most_filled, records->filled);
    }
    return false;
}

static enum error_code add_row(struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct table *table = csv->builder.table;
    const int line = records->start.line;
    TRY(check_width(csv));
    if (take_for_total(csv))
        return ERR_NONE;
    if (csv->after_gap && csv->footer.count == 0)
        tally_add(&csv->gaps, line);
    if (records->count < table->width && csv->footer.count == 0)
        tally_add(&csv->short_rows, line);
    for (int c = 0; c < MIN(records->count, table->width); c++) {
        const bool empty = csv->na_is_empty && text_equals(records->cells[c], "NA");
        TRY(builder_put(&csv->builder, c, TAG_NONE, empty ? text_of("") : records->cells[c]));
    }
    buffer_append(&csv->lines, &line, sizeof line);
    TRY(buffer_status(&csv->lines));
    return builder_end_row(&csv->builder);
}

static enum error_code take_record(struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct text text = record_text(records);
    const int width = csv->builder.table->width;
    if (records->filled == 0 && (width > 1 || records->count > 1)) { /* a lone "" is a cell */
        csv->after_gap = true;
        return ERR_NONE;
    }
    if (width > 1 && text.size == csv->header.size &&
        memcmp(text.data, csv->header.data, text.size) == 0)
        tally_add(&csv->repeated_headers, records->start.line);
    else
        TRY(add_row(csv));
    csv->after_gap = false;
    return ERR_NONE;
}

static enum error_code read_header(struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct dialect *dialect = csv->reading->dialect;
    const bool named = !dialect->has_header || dialect->header > 0;
    TRY(records_next(&csv->records));
    for (int k = 0; k < records->count; k++) {
        TRY(builder_add_column(&csv->builder, named ? records->cells[k] : text_of("")));
        builder_draft(&csv->builder, k)->column.unnamed &= named;
    }
    if (!named || records->count == 0)
        return records->count ? take_record(csv) : ERR_NONE;
    csv->builder.table->header = records->start.line;
    csv->header = record_text(records);
    csv->header.data = text_keep(csv->header, csv->reading->scratch);
    return arena_status(csv->reading->scratch);
}

static enum error_code read_rows(struct csv *csv)
{
    struct records *records = &csv->records;
    TRY(read_header(csv));
    for (;;) {
        const int next_line = records->next.line;
        TRY(records_next(records));
        if (records->count == 0)
            break;
        csv->after_gap |= records->start.line > next_line;
        TRY(take_record(csv));
    }
    return ERR_NONE;
}

static bool lies_within(struct tally tally, int last_line)
{
    return tally.count > 0 && tally.first_line <= last_line;
}

static enum error_code cut_footer(struct csv *csv)
{
    struct table *table = csv->builder.table;
    const int rows = sums_find(table, table->rows - csv->footer.count);
    table->lines = arena_copy(csv->reading->scratch, csv->lines.data, table->rows, sizeof(int));
    TRY(arena_status(csv->reading->scratch));
    if (rows < table->rows)
        csv->footer = (struct tally){table->rows - rows, table->lines[rows]};
    table->rows = rows;
    if (table->rows == 0)
        return failure_set(csv->reading->failure, FAILURE_WRONG, "/X",
                           "The CSV has no rows of data. Send a header with rows below it, or set "
                           "header to the right line.");
    const int last = table->lines[rows - 1];
    table->has_gaps = lies_within(csv->gaps, last) || lies_within(csv->totals, last) ||
                      lies_within(csv->repeated_headers, last);
    return ERR_NONE;
}

static void warn(const struct reading *reading, struct tally tally, const char *what)
{
    if (tally.count == 1)
        warnings_add(reading->warnings, reading->arena, "Line %d %s.", tally.first_line, what);
    if (tally.count > 1)
        warnings_add(reading->warnings, reading->arena, "Line %d %s. So it is with %d more.",
                     tally.first_line, what, tally.count - 1);
}

enum error_code csv_read(struct reading *reading, struct text source,
                         const struct dictionary *expected)
{
    const struct dialect *dialect = reading->dialect;
    if (source.size > 0 && !strpbrk(source.data, "\r\n") &&
        (!dialect->has_header || dialect->header > 0))
        return failure_set(reading->failure, FAILURE_UNREADABLE, "",
                           "The CSV is a single line, so it has no rows below its header. %s",
                           LINE_BREAK_ADVICE);
    struct layout layout = {0};
    TRY(layout_find((struct cursor){source.data, source.data + source.size, 1}, dialect, expected,
                    reading->scratch, reading->failure, &layout));
    reading->table = ARENA_NEW(reading->scratch, struct table, 1);
    TRY(arena_status(reading->scratch));
    struct csv csv = {reading,
                      .builder = builder_create(reading->table, reading->scratch, reading->failure),
                      .lines = buffer_create(reading->scratch->budget), .first_labelled = NOT_FOUND,
                      .na_is_empty = layout.na_is_empty};
    reading->table->delimiter = (struct setting){layout.delimiter, true};
    enum error_code code = records_open(&csv.records, layout.start, layout.delimiter,
                                        reading->scratch, reading->failure);
    code = builder_finish(&csv.builder, code == ERR_NONE ? read_rows(&csv) : code);
    if (code == ERR_NONE)
        code = cut_footer(&csv);
    records_close(&csv.records);
    buffer_free(&csv.lines);
    warn(reading, csv.short_rows, "has too few cells, so its last columns were taken to be empty");
    warn(reading, csv.gaps, "follows an empty row, which is no row of data and has no number");
    warn(reading, csv.repeated_headers, "repeats the header, and is no row of data");
    warn(reading, csv.totals, "was taken for a total, and left out");
    warn(reading, csv.footer, "was taken for a total or a note below the table, and left out");
    return code;
}
