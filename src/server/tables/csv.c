/* A CSV as a table: its header, its rows, and what stands below them. */
#include "server/tables/builder.h"
#include "server/tables/layout.h"
#include "server/tables/quantity.h"
#include "server/tables/reading.h"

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
    struct tally short_rows, repeated_headers, gaps;
    struct tally footer; /* the latest rows, as long as they look like totals or notes */
    int totals;          /* rows that begin with such a word */
    bool after_gap;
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

static bool is_total(struct csv *csv)
{
    const struct records *records = &csv->records;
    int first = 0;
    while (records->cells[first].size == 0)
        first++;
    if (!cell_says_total(records->cells[first]) || csv->totals++ > 0 || records->filled < 2)
        return false;
    struct quantity quantity;
    for (int k = first + 1; k < records->count; k++)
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
           (csv->after_gap || csv->footer.count > 0 || (records->count == 1 && width > 2)) &&
           !number_parse(records->cells[0], &quantity);
}

static enum error_code check_width(const struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct table *table = csv->builder.table;
    for (int k = table->width; k < records->count; k++)
        if (records->cells[k].size > 0)
            return failure_set(csv->reading->failure, FAILURE_WRONG, "/X",
                               "Line %d has %d cells, but there are %d columns. Put double quotes "
                               "round a cell with a %s in it, or set delimiter or header.",
                               records->start.line, records->count, table->width,
                               DELIMITER_NAMES[table->delimiter.value]);
    return ERR_NONE;
}

static enum error_code add_row(struct csv *csv)
{
    const struct records *records = &csv->records;
    const struct table *table = csv->builder.table;
    const int line = records->start.line;
    TRY(check_width(csv));
    if (records->filled > 0 && (is_total(csv) || is_note(csv)) && table->rows > 0)
        tally_add(&csv->footer, line);
    else
        csv->footer.count = 0;
    if (csv->after_gap && table->rows > 0 && csv->footer.count == 0)
        tally_add(&csv->gaps, line);
    if (records->count < table->width && csv->footer.count == 0)
        tally_add(&csv->short_rows, line);
    for (int c = 0; c < MIN(records->count, table->width); c++)
        TRY(builder_put(&csv->builder, c, TAG_NONE, records->cells[c]));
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
    struct table *table = csv->builder.table;
    table->rows -= csv->footer.count;
    table->lines = arena_copy(csv->reading->scratch, csv->lines.data, table->rows, sizeof(int));
    if (table->rows == 0)
        return failure_set(csv->reading->failure, FAILURE_WRONG, "/X",
                           "The CSV has no rows of data. Send a header with rows below it, or set "
                           "header to the right line.");
    return arena_status(csv->reading->scratch);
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
                      .lines = buffer_create(reading->scratch->budget)};
    reading->table->delimiter = (struct setting){layout.delimiter, true};
    enum error_code code = records_open(&csv.records, layout.start, layout.delimiter,
                                        reading->scratch, reading->failure);
    code = builder_finish(&csv.builder, code == ERR_NONE ? read_rows(&csv) : code);
    records_close(&csv.records);
    buffer_free(&csv.lines);
    warn(reading, csv.short_rows, "has too few cells, so its last columns were taken to be empty");
    warn(reading, csv.gaps, "follows an empty row, which is no row of data and has no number");
    warn(reading, csv.repeated_headers, "repeats the header, and is no row of data");
    warn(reading, csv.footer, "was taken for a total or a note below the table, and left out");
    return code;
}
