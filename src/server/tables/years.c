#include "server/tables/years.h"

#include <stdlib.h>

/* From 2045 on, 1945 and later are the likelier meaning. */
static enum error_code doubt_century(const struct reading *reading, const struct survey *survey,
                                     const struct recipe_column *trained)
{
    enum { FIRST_OF_2045 = 27394, FIRST_OF_2069 = 36160 };
    const char *at = reading->table->columns[survey->column].cells;
    for (int i = 0; i < reading->table->rows; i++) {
        const struct text cell = cell_next(&at);
        const double days = survey->values[i];
        if (!(days >= FIRST_OF_2045 && days < FIRST_OF_2069) ||
            (trained && trained->max >= FIRST_OF_2045))
            continue;
        char year[DATE_SIZE];
        date_print(days, year);
        year[4] = '\0';
        if (!strstr(cell.data, year) && strstr(cell.data, year + 2))
            return table_refuse_cell(reading->table, survey->column, i, reading->failure,
                                     "which may be in 19%s or in %s. Write four digits%s.",
                                     year + 2, year,
                                     trained ? "" : ", or list the column in dates for the later");
    }
    return ERR_NONE;
}

static bool is_three_pairs(struct text cell)
{
    const char *at = cell.data;
    for (int k = 0; k < 3; k++, at += 3)
        if (!is_digit(at[0]) || !is_digit(at[1]) || is_digit(at[2]) || (k < 2 && !at[2]))
            return false;
    return true;
}

/* 21-03-04 fits either order. But a table has more different days than years. */
static enum error_code doubt_order(const struct reading *reading, const struct survey *survey)
{
    enum { TELLING = 6, LAST_DAY = 31, PAIRS = 100, LAST_PAIR = 6 };
    bool seen[2][PAIRS] = {0};
    int distinct[2] = {0}, row = NO_ROW;
    const char *at = reading->table->columns[survey->column].cells;
    for (int i = 0; i < reading->table->rows; i++) {
        const struct text cell = cell_next(&at);
        if (isnan(survey->values[i]))
            continue;
        if (!is_three_pairs(cell))
            return ERR_NONE;
        const long ends[2] = {strtol(cell.data, NULL, 10), strtol(cell.data + LAST_PAIR, NULL, 10)};
        if (ends[1] == 0 || ends[1] > LAST_DAY)
            return ERR_NONE;
        for (int k = 0; k < 2; k++) {
            distinct[k] += !seen[k][ends[k]];
            seen[k][ends[k]] = true;
        }
        row = row == NO_ROW ? i : row;
    }
    if (distinct[1] < TELLING || distinct[1] <= distinct[0])
        return ERR_NONE;
    return table_refuse_cell(reading->table, survey->column, row, reading->failure,
                             "where the year may come first. If so, write it with four digits; if "
                             "not, set date_order.");
}

enum error_code doubt_years(const struct reading *reading, const struct survey *survey,
                            const struct recipe_column *trained)
{
    if (!reading->dialect->conventions.of[COLUMN_DATE].known && survey->only[MONTH_FIRST] == NO_ROW)
        TRY(doubt_order(reading, survey));
    return doubt_century(reading, survey, trained);
}
