/* The type of each feature column, and whether it is of any use. */
#include "server/tables/steps.h"
#include "server/tables/years.h"

static const char IDENTIFIES_AS_NUMBERS[] =
    "It identifies the rows. To use it, list it in numbers.";
static const char IDENTIFIES_AS_WORDS[] = "Nearly every cell differs, as with identifiers or free "
                                          "text. To use it, list it in categories.";
static const char TOO_MANY[] = "It has more than 10000 different values, which is the limit.";

static enum error_code leave_out(struct fit *fit, int c, const char *reason)
{
    struct column_report *report = report_column(&fit->report, c);
    report->role = ROLE_LEFT_OUT;
    report->reason = reason;
    return ERR_NONE;
}

static bool has_nested_cell(const struct table *table, int c)
{
    const char *at = table->columns[c].cells;
    for (int i = 0; !table->lines && i < table->rows; i++)
        if (cell_tag(cell_next(&at)) == TAG_NESTED)
            return true;
    return false;
}

/* A few words that fill most cells, such as "unknown", can hide a column of numbers or dates. */
static enum column_type type_of_most(const struct list *names)
{
    enum { TELLING = 10 };
    int numbers = 0, dates = 0;
    for (int k = 0; k < names->count; k++) {
        struct quantity quantity;
        const struct text name = text_of(((const char **)names->items)[k]);
        numbers += number_parse(name, &quantity);
        dates += date_parse(name, &quantity);
    }
    if (numbers > TELLING && 2 * numbers > names->count)
        return COLUMN_NUMBER;
    return dates > TELLING && 2 * dates > names->count ? COLUMN_DATE : COLUMN_CATEGORY;
}

/* mostly is the type of most cells, which is a category unless the column may be an identifier. */
static enum error_code survey_categories(struct fit *fit, int c, enum column_type mostly)
{
    const struct reading *reading = fit->reading;
    struct fitted_column *column = &fit->columns[c];
    struct categories *categories = &column->categories;
    const bool wanted = column->wanted_type.known;
    column->survey.type = COLUMN_CATEGORY;
    TRY(categories_find(reading, c, wanted, RECIPE_MOST_CATEGORIES, column->survey.values,
                        categories));
    if (categories->too_many && wanted)
        return failure_set(reading->failure, FAILURE_WRONG, "/categories",
                           "Column \"%.60s\" cannot be read as categories. %s Group its values.",
                           reading->table->columns[c].name, TOO_MANY);
    if (categories->too_many)
        return leave_out(fit, c, TOO_MANY);
    if (wanted)
        return ERR_NONE;
    column->suspicion = suspect_words(&reading->table->columns[c], categories);
    if (column->suspicion == SUSPECT_SURELY)
        return leave_out(fit, c, IDENTIFIES_AS_WORDS);
    const enum column_type hidden =
        mostly == COLUMN_CATEGORY ? type_of_most(&categories->names) : mostly;
    if (hidden == COLUMN_CATEGORY)
        return ERR_NONE;
    TRY(survey_column(reading, c, hidden, SURVEY_ALL, &column->survey));
    return column->survey.words ? survey_refuse_word(reading, &column->survey) : ERR_NONE;
}

/* Ticks, where yes or nothing is written, make a category: the mean would fill them all with yes.
 */
static bool are_ticks(const struct survey *survey, int rows)
{
    int trues = 0;
    for (int i = 0; i < rows; i++)
        trues += survey->values[i] == 1;
    return survey->empty > 0 && (trues == 0 || trues == survey->found);
}

static enum error_code guess_type(struct fit *fit, int c)
{
    const struct table *table = fit->reading->table;
    struct survey *survey = &fit->columns[c].survey;
    for (enum column_type type = COLUMN_NUMBER; type <= COLUMN_BOOLEAN; type++) {
        TRY(survey_column(fit->reading, c, type, SURVEY_TO_GUESS, survey));
        if (survey->words == 0 && (type != COLUMN_BOOLEAN || !are_ticks(survey, table->rows)))
            return ERR_NONE;
        if (survey->found > survey->words && type != COLUMN_BOOLEAN)
            return column_is_named_as_identifier(&table->columns[c])
                       ? survey_categories(fit, c, type)
                       : survey_refuse_word(fit->reading, survey);
    }
    return survey_categories(fit, c, COLUMN_CATEGORY);
}

enum error_code fit_survey_feature(struct fit *fit, int c)
{
    struct fitted_column *column = &fit->columns[c];
    if (has_nested_cell(fit->reading->table, c))
        return leave_out(fit, c, "It holds arrays or objects. Give each of their parts a column.");
    if (!column->wanted_type.known)
        return guess_type(fit, c);
    if (!wants_type(column, COLUMN_CATEGORY))
        return survey_column(fit->reading, c, column->wanted_type.value, SURVEY_ALL,
                             &column->survey);
    column->survey.values = ARENA_NEW(fit->reading->scratch, double, fit->reading->table->rows);
    TRY(arena_status(fit->reading->scratch));
    return survey_categories(fit, c, COLUMN_CATEGORY);
}

static bool varies(const double *values, int rows, bool empty_counts)
{
    double seen = NAN;
    bool any_empty = false;
    for (int i = 0; i < rows; i++) {
        any_empty |= isnan(values[i]);
        if (!isnan(values[i]) && !isnan(seen) && values[i] != seen)
            return true;
        seen = isnan(values[i]) ? seen : values[i];
    }
    return empty_counts && any_empty;
}

enum error_code fit_settle_feature(struct fit *fit, const struct evidence *evidence, int c)
{
    const struct reading *reading = fit->reading;
    struct fitted_column *column = &fit->columns[c];
    struct column_report *report = report_column(&fit->report, c);
    const bool words = column->survey.type == COLUMN_CATEGORY;
    if ((words ? column->categories.filled : column->survey.found) == 0)
        return leave_out(fit, c, "It has no values.");
    TRY(words ? categories_keep(reading, &column->categories, report)
              : survey_settle(reading, evidence, NULL, &column->survey, report));
    if (column->wanted_type.known)
        return ERR_NONE;
    if (!varies(column->survey.values, reading->table->rows, words))
        return leave_out(fit, c, "It is the same in every row.");
    if (report->type == COLUMN_DATE)
        return doubt_years(reading, &column->survey, NULL);
    if (report->type == COLUMN_NUMBER)
        TRY(suspect_numbers(reading, &column->survey, &column->suspicion));
    return column->suspicion == SUSPECT_SURELY ? leave_out(fit, c, IDENTIFIES_AS_NUMBERS)
                                               : ERR_NONE;
}
