#include "server/tables/survey.h"

static struct text bytes_of(const double *value)
{
    return (struct text){(const char *)value, sizeof *value};
}

enum error_code reading_add_missing(struct reading *reading, const struct list *words)
{
    for (int k = 0, number = 0; k < words->count; k++) {
        const struct text word = text_of(((const char **)words->items)[k]);
        struct quantity quantity;
        TRY(dictionary_add_word(&reading->missing, word, reading->scratch, &number));
        if (number_parse(word, &quantity) && !isnan(quantity.value[DECIMAL_POINT]))
            TRY(dictionary_add(&reading->missing_numbers, bytes_of(&quantity.value[DECIMAL_POINT]),
                               reading->scratch, &number));
    }
    return ERR_NONE;
}

/* With -999 in missing, so are -999.0 and -999,00. */
static bool is_missing_number(const struct reading *reading, const struct survey *survey,
                              const struct quantity *quantity)
{
    if (reading->missing_numbers.count == 0 || survey->type != COLUMN_NUMBER)
        return false;
    const double *value = &quantity->value[survey->convention];
    if (isnan(*value))
        value = &quantity->value[!survey->convention];
    return dictionary_find(&reading->missing_numbers, bytes_of(value)) != NOT_FOUND;
}

enum error_code reading_is_missing(const struct reading *reading, struct text cell, bool *missing)
{
    int number = NOT_FOUND;
    if (reading->missing.count > 0)
        TRY(dictionary_find_word(&reading->missing, cell, &number));
    *missing = cell.size == 0 || number != NOT_FOUND;
    return ERR_NONE;
}

static bool truth_parse(struct text cell, bool loosely, struct quantity *out)
{
    const int truth = cell_truth(cell, loosely);
    *out = (struct quantity){.value = {truth, truth}};
    return truth != NO_TRUTH;
}

static inline void note_row(int *first, int row)
{
    if (*first == NO_ROW)
        *first = row;
}

static inline double note_value(struct survey *survey, const struct quantity *quantity,
                                struct text cell, int row)
{
    const double *readings = quantity->value;
    unsigned convention = survey->convention;
    survey->found++;
    if (isnan(readings[0]) || isnan(readings[1])) {
        convention = isnan(readings[0]) != 0;
        note_row(&survey->only[convention], row);
    } else if (readings[0] != readings[1]) {
        note_row(&survey->ambiguous, row);
        if (survey->ambiguous_comma == NO_ROW && memchr(cell.data, ',', cell.size))
            survey->ambiguous_comma = row;
    }
    if (cell.data[0] == '0' && cell.size >= 3 && is_digit(cell.data[1]) && is_digit(cell.data[2]))
        note_row(&survey->padded, row);
    if (!quantity->unit && fabs(readings[convention]) > 1)
        note_row(&survey->bare_percentage, row);
    else if (quantity->unit && !survey->unit)
        survey->unit = quantity->unit;
    else if (quantity->unit && strcmp(quantity->unit, survey->unit) != 0)
        note_row(&survey->other_unit, row);
    return readings[convention];
}

static enum error_code read_cells(const struct reading *reading, enum thoroughness thoroughness,
                                  struct survey *survey)
{
    enum { WORDS_ENOUGH = 1000 };
    const enum column_type type = survey->type;
    double *values = survey->values;
    *survey = (struct survey){.column = survey->column,
                              .type = type,
                              .values = values,
                              .first_word = NO_ROW,
                              .only = {NO_ROW, NO_ROW},
                              .ambiguous = NO_ROW,
                              .ambiguous_comma = NO_ROW,
                              .other_unit = NO_ROW,
                              .padded = NO_ROW,
                              .bare_percentage = NO_ROW,
                              .convention = survey->convention};
    const char *at = reading->table->columns[survey->column].cells;
    for (int i = 0; i < reading->table->rows; i++) {
        const struct text cell = cell_next(&at);
        struct quantity quantity;
        bool missing = false;
        TRY(reading_is_missing(reading, cell, &missing));
        values[i] = NAN;
        const bool parsed =
            !missing &&
            (type == COLUMN_NUMBER ? number_parse(cell, &quantity)
             : type == COLUMN_DATE ? date_parse(cell, &quantity)
                                   : truth_parse(cell, thoroughness == SURVEY_LOOSELY, &quantity));
        if (parsed && !is_missing_number(reading, survey, &quantity)) {
            values[i] = note_value(survey, &quantity, cell, i);
        } else if (parsed || missing || cell_is_placeholder(cell)) {
            survey->empty++;
        } else {
            note_row(&survey->first_word, i);
            if (++survey->words == WORDS_ENOUGH && thoroughness == SURVEY_TO_GUESS &&
                (survey->found == 0 || type == COLUMN_BOOLEAN))
                break;
        }
    }
    return ERR_NONE;
}

enum error_code survey_column(const struct reading *reading, int column, enum column_type type,
                              enum thoroughness thoroughness, struct survey *survey)
{
    if (!survey->values)
        survey->values = ARENA_NEW(reading->scratch, double, reading->table->rows);
    if (!survey->values)
        return ERR_MEMORY;
    survey->column = column;
    survey->type = type;
    /* The likelier convention, so that a second pass is rare. */
    survey->convention = type == COLUMN_NUMBER && reading->table->delimiter.value == BY_SEMICOLON;
    return read_cells(reading, thoroughness, survey);
}

enum error_code survey_switch_convention(const struct reading *reading, struct survey *survey)
{
    survey->convention = !survey->convention;
    return read_cells(reading, SURVEY_ALL, survey);
}

enum error_code survey_refuse_word(const struct reading *reading, const struct survey *survey)
{
    const char *plural = survey->type == COLUMN_DATE ? "dates" : "numbers";
    return table_refuse_cell(reading->table, survey->column, survey->first_word, reading->failure,
                             "but %s in %d other rows. Correct the cell, list its text in missing "
                             "to read it as empty, or list the column in %s (any word is then "
                             "empty), categories or ignore.",
                             plural, survey->found, plural);
}
