#include "server/tables/table.h"

#include <stdarg.h>
#include <stdio.h>

enum error_code table_find(const struct table *table, struct text name, int *column)
{
    const struct dictionary *dictionary = &table->spellings;
    int number = dictionary_find(dictionary, name);
    if (number == NOT_FOUND) {
        dictionary = &table->names;
        TRY(dictionary_find_word(dictionary, name, &number));
    }
    *column = number == NOT_FOUND ? NOT_FOUND : dictionary->entries[number].value;
    return ERR_NONE;
}

struct text table_cell(const struct table *table, int column, int row)
{
    const char *at = table->columns[column].cells;
    for (int i = 0; i < row; i++)
        cell_next(&at);
    return text_of(at);
}

/* Moves whole runs of kept cells, since few rows are left out. */
static void close_gaps(char *cells, int rows, const bool *kept)
{
    char *out = cells;
    const char *at = cells, *run = cells;
    for (int i = 0; i < rows; i++) {
        const char *start = cell_next(&at).data;
        if (kept[i])
            continue;
        memmove(out, run, start - run);
        out += start - run;
        run = at;
    }
    memmove(out, run, at - run);
}

enum error_code table_keep_rows(struct table *table, const bool *kept, struct arena *arena)
{
    int count = 0;
    for (int i = 0; i < table->rows; i++)
        count += kept[i];
    if (count == table->rows)
        return ERR_NONE;
    int *numbers = ARENA_NEW(arena, int, count);
    TRY(arena_status(arena));
    table->numbers = numbers;
    for (int i = 0; i < table->rows; i++)
        if (kept[i])
            *numbers++ = i;
    for (int c = 0; c < table->width; c++)
        close_gaps(table->columns[c].cells, table->rows, kept);
    table->rows = count;
    return ERR_NONE;
}

struct phrase table_place(const struct table *table, int row)
{
    struct phrase place;
    const int number = table_row_number(table, row);
    (void)snprintf(place.text, sizeof place.text, "%s %d", table->lines ? "line" : "row",
                   table->lines ? table->lines[number] : number);
    return place;
}

struct phrase table_names(const struct table *table, const bool *marked)
{
    enum { ROOM_FOR_ONE_MORE = 60 };
    struct phrase names = {""};
    size_t size = 0;
    int more = 0;
    for (int c = 0; c < table->width; c++) {
        if (marked && !marked[c])
            continue;
        if (size + ROOM_FOR_ONE_MORE > sizeof names.text)
            more++;
        else
            size += snprintf(names.text + size, sizeof names.text - size, "%s\"%.36s\"",
                             size ? ", " : "", table->columns[c].name);
    }
    if (more)
        (void)snprintf(names.text + size, sizeof names.text - size, " and %d more", more);
    return names;
}

enum error_code table_refuse_cell(const struct table *table, int column, int row,
                                  struct failure *failure, const char *format, ...)
{
    char rest[sizeof failure->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    const char *name = table->columns[column].name;
    const struct reader request = {.failure = failure}, X = reader_at_key(&request, "X");
    const struct reader object = reader_at_index(&X, table_row_number(table, row));
    const struct reader member = reader_at_key(table->lone_object ? &X : &object, name);
    reader_refuse(&member, "gives the pointer");
    const struct text cell = cell_untagged(table_cell(table, column, row));
    return failure_set(failure, FAILURE_WRONG, failure->error.pointer,
                       "Column \"%.60s\" has \"%.*s\" in %s, %s", name, text_excerpt(cell),
                       cell.data, table_place(table, row).text, rest);
}
