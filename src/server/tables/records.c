#include "server/tables/records.h"

#include <sys/param.h>

const char DELIMITER_CHARACTERS[] = {
    [BY_COMMA] = ',', [BY_SEMICOLON] = ';', [BY_TAB] = '\t', [BY_PIPE] = '|', [BY_SPACE] = ' '};

enum { STRICTLY = CSV_STRICT | CSV_STRICT_FINI };

struct text cursor_take_line(struct cursor *cursor)
{
    const char *start = cursor->at, *at = start + strcspn(start, "\r\n");
    at += *at == '\r';
    at += *at == '\n';
    cursor->at = at;
    cursor->line++;
    return (struct text){start, at - start};
}

static void *refuse_to_grow(void *block, size_t size)
{
    (void)block, (void)size;
    return NULL;
}

enum error_code records_open(struct records *records, struct cursor from, enum delimiter delimiter,
                             struct arena *arena, struct failure *failure)
{
    const size_t size = from.end - from.at;
    *records =
        (struct records){.cells = ARENA_NEW(arena, struct text, MIN(size, TABLE_MOST_COLUMNS) + 1),
                         .next = from,
                         .text = buffer_create(arena->budget),
                         .failure = failure};
    struct csv_parser *parser = &records->parser;
    csv_init(parser, STRICTLY);
    csv_set_delim(parser, DELIMITER_CHARACTERS[delimiter]);
    /* Its room for a cell comes from the budget, and is the limit on one with its closing quote. */
    csv_set_realloc_func(parser, refuse_to_grow);
    parser->entry_size = MIN(size, TABLE_LONGEST_CELL) + 2;
    parser->entry_buf = ARENA_NEW(arena, unsigned char, parser->entry_size);
    return arena_status(arena);
}

void records_close(struct records *records)
{
    buffer_free(&records->text);
}

/* feed() has made room. */
static void take_cell(void *bytes, size_t size, void *context)
{
    struct records *records = context;
    if (records->count > TABLE_MOST_COLUMNS)
        return;
    const struct text cell = text_trim((struct text){bytes, size});
    *cell_copy(records->text.data + records->text.size, cell) = '\0';
    records->text.size += cell.size + 1;
    records->cells[records->count++].size = cell.size;
    records->filled += cell.size > 0;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((struct records *)context)->complete = true;
}

static enum error_code refuse(const struct records *records, const char *fault)
{
    failure_set(records->failure, FAILURE_UNREADABLE, "",
                "Unreadable CSV in the row that starts at line %d: %s.", records->start.line,
                fault);
    records->failure->line = records->start.line;
    records->failure->column = 1;
    return ERR_INVALID;
}

static enum error_code feed(struct records *records, struct text line)
{
    struct csv_parser *parser = &records->parser;
    if (!buffer_reserve(&records->text, parser->entry_pos + line.size + 1))
        return ERR_MEMORY;
    for (size_t done = 0;;) {
        done +=
            csv_parse(parser, line.data + done, line.size - done, take_cell, end_record, records);
        if (done == line.size)
            return ERR_NONE;
        if (csv_error(parser) != CSV_EPARSE)
            return refuse(records,
                          "a cell is longer than 131072 bytes, which is the limit; shorten "
                          "it, or close a double quote that was left open");
        if (parser->quoted)
            return refuse(records, "text follows the quote that ends a cell; write a double quote "
                                   "inside a quoted cell twice, or set delimiter");
        /* A quote in a cell that did not start with one, as in 5" disk, is only a character. */
        csv_set_opts(parser, 0);
        done += csv_parse(parser, line.data + done, 1, take_cell, end_record, records);
        csv_set_opts(parser, STRICTLY);
    }
}

enum error_code records_next(struct records *records)
{
    records->count = records->filled = 0;
    records->text.size = 0;
    records->complete = false;
    while (!records->complete && records->next.at < records->next.end) {
        if (records->count == 0 && !records->parser.quoted)
            records->start = records->next;
        TRY(feed(records, cursor_take_line(&records->next)));
    }
    if (!records->complete && csv_fini(&records->parser, take_cell, end_record, records) != 0)
        return refuse(records, "a double quote opens a cell and none closes it; add one");
    const char *at = records->text.data;
    for (int k = 0; k < records->count; k++) {
        records->cells[k].data = at;
        at += records->cells[k].size + 1;
    }
    return ERR_NONE;
}
