/* Reads a column as numbers, dates or booleans, and notes what speaks against that. */
#pragma once

#include "server/tables/quantity.h"
#include "server/tables/reading.h"
#include "server/tables/recipe.h"

enum { NO_ROW = -1 };

struct survey {
    int column;
    enum column_type type;
    double *values; /* for each row; NAN unless it has one */
    int found, empty, words;
    const char *unit;

    /* The first row with each of these, or NO_ROW. */
    int first_word;
    int only[2];                    /* a value that fits just that convention */
    int ambiguous, ambiguous_comma; /* one that fits both differently; and one with a comma */
    int other_unit;
    int padded;          /* a whole number of three digits or more that starts with 0 */
    int bare_percentage; /* one above 1 without a unit */

    unsigned convention; /* in which the ambiguous ones were read */
};

enum thoroughness {
    SURVEY_TO_GUESS, /* it may stop early where all it finds is words */
    SURVEY_ALL,
    SURVEY_LOOSELY, /* and booleans may be as a form sends them */
};

/* Adds words that mean an empty cell. */
enum error_code reading_add_missing(struct reading *reading, const struct list *words);

/* Whether the cell is one of those. */
enum error_code reading_is_missing(const struct reading *reading, struct text cell, bool *missing);

/* survey->values is used again if it is not NULL. */
enum error_code survey_column(const struct reading *reading, int column, enum column_type type,
                              enum thoroughness thoroughness, struct survey *survey);

/* The same again, in the other convention. */
enum error_code survey_switch_convention(const struct reading *reading, struct survey *survey);

/* Refuses the first word in a column of values, with the parameters that settle it. */
enum error_code survey_refuse_word(const struct reading *reading, const struct survey *survey);
