/* The fields of a request that say how its table is to be read. */
#pragma once

#include "server/codec/fields.h"

enum column_type { COLUMN_NUMBER, COLUMN_DATE, COLUMN_BOOLEAN, COLUMN_CATEGORY, COLUMN_TEXT };

enum delimiter { BY_COMMA, BY_SEMICOLON, BY_TAB, BY_PIPE, BY_SPACE };

extern const char *const DELIMITER_NAMES[];

struct setting {
    unsigned value;
    bool known;
};

/* For COLUMN_NUMBER the decimal mark, and for COLUMN_DATE the order, as in quantity.h. */
struct conventions {
    struct setting of[2];
};

extern const struct schema conventions_schema;

/* How the data is written. */
struct dialect {
    struct conventions conventions;
    struct list missing; /* of strings, as are all lists here */
    struct setting delimiter;
    int header;
    bool has_header;
    bool zero_based, has_zero_based;
};

extern const struct schema dialect_schema;

/* What to make of the columns. */
struct column_choices {
    const char *target;
    struct list ignore, numbers, dates, categories;
    bool scale, has_scale;
};

extern const struct schema column_choices_schema;

/* One for each row, or the name of their column. */
struct weights {
    struct vector vector;
    const char *column;
};

extern const struct field_type type_weights;

/* A list of strings; also one alone, or in a query several with commas. */
extern const struct field_type type_words;

#define FIELD_WORDS(...) FIELD_OF(type_words, struct list, __VA_ARGS__, .item = &type_string)
