/* Fills a table row by row, within its limits. Cells that a row does not give are empty. */
#pragma once

#include "server/tables/table.h"

struct draft {
    struct column column;
    struct buffer cells;
    int count;
};

struct table_builder {
    struct table *table;
    struct arena *arena;
    struct failure *failure;
    struct buffer drafts; /* a struct draft for each column */
    size_t cells_given;
};

struct table_builder builder_create(struct table *table, struct arena *arena,
                                    struct failure *failure);

/* An empty name is replaced by one that gives the position. */
enum error_code builder_add_column(struct table_builder *builder, struct text name);

/* Makes another spelling lead to a column. */
enum error_code builder_add_spelling(struct table_builder *builder, struct text name, int column);

static inline struct draft *builder_draft(const struct table_builder *builder, int column)
{
    return (struct draft *)builder->drafts.data + column;
}

/* Whether the current row has a cell in the column already. */
static inline bool builder_has(const struct table_builder *builder, int column)
{
    return builder_draft(builder, column)->count > builder->table->rows;
}

enum error_code builder_put(struct table_builder *builder, int column, enum cell_tag tag,
                            struct text text);

enum error_code builder_end_row(struct table_builder *builder);

/* Completes the table if code is ERR_NONE. Frees the builder either way. */
enum error_code builder_finish(struct table_builder *builder, enum error_code code);
