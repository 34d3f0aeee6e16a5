/* The records of a CSV, one at a time and with their lines. */
#pragma once

#include "server/tables/table.h"

#include <csv.h>

/* A place at the start of a line, in UTF-8 whose only NUL is the one after it. */
struct cursor {
    const char *at, *end;
    int line;
};

/* Returns the line with its ending, which is LF, CR LF or CR, and moves past it. */
struct text cursor_take_line(struct cursor *cursor);

struct records {
    struct cursor start; /* of the current record */
    int count;           /* of its cells, up to one past the limit; 0 after the last record */
    int filled;          /* those that are not empty */
    struct text *cells;

    struct cursor next;
    struct csv_parser parser;
    struct buffer text;
    bool complete;
    struct failure *failure;
};

/* Call records_close() whatever it returns. */
enum error_code records_open(struct records *records, struct cursor from, enum delimiter delimiter,
                             struct arena *arena, struct failure *failure);

/* Passes over blank lines. */
enum error_code records_next(struct records *records);

void records_close(struct records *records);

extern const char DELIMITER_CHARACTERS[];
