/* Named columns of text, from a CSV or from JSON objects, before anything is made of them. */
#pragma once

#include "server/tables/dictionary.h"
#include "server/tables/options.h"

enum {
    TABLE_MOST_COLUMNS = 20000,
    TABLE_MOST_ROWS = 20000000,
    TABLE_LONGEST_NAME = 1000,
    TABLE_LONGEST_CELL = 131072,
};

struct column {
    const char *name;
    char *cells; /* one for each row, end to end */
    size_t size; /* of those that were sent */
    bool unnamed;
};

struct table {
    int rows, width;
    struct column *columns;
    struct dictionary spellings, names; /* exact and as words; each value is a column */
    const int *numbers; /* of the rows as they were sent; NULL until some are left out */
    const int *lines;   /* of a file, by those numbers; NULL for objects */
    bool has_gaps;      /* whether lines between the header and the last row were passed over */
    bool lone_object;
    struct setting delimiter; /* known for a CSV */
    int header;
};

/* The column of that name, or failing that of a name equal as a word, or NOT_FOUND. */
enum error_code table_find(const struct table *table, struct text name, int *column);

static inline int table_row_number(const struct table *table, int row)
{
    return table->numbers ? table->numbers[row] : row;
}

/* Takes time in proportion to the row. */
struct text table_cell(const struct table *table, int column, int row);

/* Removes the rows that are not marked. Once only. */
enum error_code table_keep_rows(struct table *table, const bool *kept, struct arena *arena);

/* For messages. */
struct phrase {
    char text[200];
};

/* "line 12" or "row 10". */
struct phrase table_place(const struct table *table, int row);

/* The first few names in quotes, of the columns that are marked, or with NULL of all. */
struct phrase table_names(const struct table *table, const bool *marked);

/* Fails with: Column "Age" has "old" in line 12, and then the rest of the sentence. */
enum error_code table_refuse_cell(const struct table *table, int column, int row,
                                  struct failure *failure, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
