#include "server/tables/builder.h"

#include <stdio.h>

struct table_builder builder_create(struct table *table, struct arena *arena,
                                    struct failure *failure)
{
    *table = (struct table){0};
    return (struct table_builder){table, arena, failure, .drafts = buffer_create(arena->budget)};
}

/* Absent cells cost memory and time that no bytes of the body pay for. */
static enum error_code check_size(const struct table_builder *builder)
{
    enum { FREE_CELLS = 10000000, CELLS_FOR_EACH_GIVEN = 20 };
    const struct table *table = builder->table;
    if (table->rows > TABLE_MOST_ROWS)
        return failure_set(builder->failure, FAILURE_TOO_LARGE, "/X",
                           "The table has more than %d rows, which is the limit. Send a part.",
                           TABLE_MOST_ROWS);
    if ((size_t)table->rows * table->width >
        FREE_CELLS + CELLS_FOR_EACH_GIVEN * builder->cells_given)
        return failure_set(builder->failure, FAILURE_TOO_LARGE, "/X",
                           "The table has %d columns, but its rows name few of them. Send data "
                           "like this as a sparse matrix.",
                           table->width);
    return ERR_NONE;
}

enum error_code builder_add_spelling(struct table_builder *builder, struct text name, int column)
{
    struct dictionary *spellings = &builder->table->spellings;
    int number = 0;
    TRY(dictionary_add(spellings, name, builder->arena, &number));
    spellings->entries[number].value = column;
    return ERR_NONE;
}

static enum error_code check_name(const struct table_builder *builder, struct text name)
{
    if (builder->table->width == TABLE_MOST_COLUMNS)
        return failure_set(builder->failure, FAILURE_TOO_LARGE, "/X",
                           "The table has more than %d columns, which is the limit. Send wider "
                           "data as a matrix.",
                           TABLE_MOST_COLUMNS);
    if (name.size > TABLE_LONGEST_NAME)
        return failure_set(builder->failure, FAILURE_TOO_LARGE, "/X",
                           "The column name \"%.*s...\" is longer than %d bytes. Shorten it.",
                           text_excerpt(name), name.data, TABLE_LONGEST_NAME);
    if (dictionary_find(&builder->table->spellings, name) != NOT_FOUND)
        return failure_set(builder->failure, FAILURE_WRONG, "/X",
                           "Two columns are named \"%.*s\". Rename one, or if that is not the "
                           "header, give its line in the parameter header.",
                           text_excerpt(name), name.data);
    return ERR_NONE;
}

enum error_code builder_add_column(struct table_builder *builder, struct text name)
{
    struct table *table = builder->table;
    struct draft draft = {.column.unnamed = name.size == 0,
                          .cells = buffer_create(builder->arena->budget)};
    char position[24];
    if (draft.column.unnamed)
        name = (struct text){position,
                             snprintf(position, sizeof position, "column%d", table->width + 1)};
    TRY(check_name(builder, name));
    TRY(builder_add_spelling(builder, name, table->width));
    draft.column.name = table->spellings.entries[table->spellings.count - 1].key.data;
    const int words = table->names.count;
    int number = 0;
    TRY(dictionary_add_word(&table->names, name, builder->arena, &number));
    if (number == words)
        table->names.entries[number].value = table->width;
    buffer_append(&builder->drafts, &draft, sizeof draft);
    TRY(buffer_status(&builder->drafts));
    table->width++;
    return check_size(builder);
}

enum error_code builder_put(struct table_builder *builder, int column, enum cell_tag tag,
                            struct text text)
{
    struct draft *draft = builder_draft(builder, column);
    struct buffer *cells = &draft->cells;
    const size_t skipped = builder->table->rows - draft->count, most = skipped + text.size + 2;
    if (cells->capacity - cells->size <= most && !buffer_reserve(cells, most))
        return ERR_MEMORY;
    char *out = cells->data + cells->size;
    if (skipped)
        out = (char *)memset(out, 0, skipped) + skipped;
    if (tag)
        *out++ = (char)tag;
    out = cell_copy(out, text);
    *out++ = '\0';
    cells->size = out - cells->data;
    draft->count = builder->table->rows + 1;
    builder->cells_given++;
    return ERR_NONE;
}

enum error_code builder_end_row(struct table_builder *builder)
{
    builder->table->rows++;
    return check_size(builder);
}

static enum error_code complete(struct table_builder *builder)
{
    struct table *table = builder->table;
    table->columns = ARENA_NEW(builder->arena, struct column, table->width);
    TRY(arena_status(builder->arena));
    for (int c = 0; c < table->width; c++) {
        struct draft *draft = builder_draft(builder, c);
        const size_t absent = table->rows - draft->count;
        char *cells = ARENA_NEW(builder->arena, char, draft->cells.size + absent);
        TRY(arena_status(builder->arena));
        if (draft->cells.size)
            memcpy(cells, draft->cells.data, draft->cells.size);
        memset(cells + draft->cells.size, 0, absent);
        table->columns[c] = draft->column;
        table->columns[c].cells = cells;
        table->columns[c].size = draft->cells.size + absent;
        buffer_free(&draft->cells);
    }
    return ERR_NONE;
}

enum error_code builder_finish(struct table_builder *builder, enum error_code code)
{
    if (code == ERR_NONE)
        code = complete(builder);
    for (int c = 0; c < builder->table->width; c++)
        buffer_free(&builder_draft(builder, c)->cells);
    buffer_free(&builder->drafts);
    return code;
}
