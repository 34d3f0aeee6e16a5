#include "server/tables/settle.h"

static const struct {
    const char *parameter, *choices[2], *doubt;
} WORDING[] = {
    [COLUMN_NUMBER] = {"decimal",
                       {"point", "comma"},
                       "where the mark may separate decimals or thousands"},
    [COLUMN_DATE] = {"date_order",
                     {"day_first", "month_first"},
                     "where the day or the month may come first"},
};

static const struct setting UNKNOWN = {0};

static struct setting known(unsigned value)
{
    return (struct setting){value, true};
}

void evidence_add(struct evidence *evidence, const struct survey *survey)
{
    for (int k = 0; k < 2 && survey->type <= COLUMN_DATE; k++)
        evidence->shown[survey->type][k] |= survey->only[k] != NO_ROW;
}

static int doubtful_row(const struct survey *survey)
{
    return survey->ambiguous_comma != NO_ROW ? survey->ambiguous_comma : survey->ambiguous;
}

static bool is_percent(const char *unit)
{
    return unit && strcmp(unit, "%") == 0;
}

/* How far a value lies outside those of training, with a margin round them. */
static double strangeness(const struct recipe_column *trained, double value)
{
    const double low = trained->min - fabs(trained->min) / 2;
    const double high = trained->max + fabs(trained->max);
    return fmax(0, fmax(low - value, value - high));
}

/* Whether training makes the other reading of the first doubtful number the likelier. */
static bool is_strange(const struct table *table, const struct survey *survey,
                       const struct recipe_column *trained, unsigned mark)
{
    struct quantity quantity;
    number_parse(table_cell(table, survey->column, doubtful_row(survey)), &quantity);
    return strangeness(trained, quantity.value[mark]) > strangeness(trained, quantity.value[!mark]);
}

/* Programs write 1.234 for a fraction, in JSON and between commas. Beyond that, only the model's
 * own convention is presumed, and only if neither the form nor the size of the value denies it. */
static struct setting presume_decimal(const struct table *table, const struct survey *survey,
                                      const struct recipe_column *trained)
{
    const bool has_comma = survey->ambiguous_comma != NO_ROW;
    const bool by_semicolon = table->delimiter.value == BY_SEMICOLON;
    const bool money = survey->unit && !is_percent(survey->unit);
    const bool plain =
        !has_comma && !money && table->delimiter.value == BY_COMMA; /* as are objects */
    if (!trained || isnan(trained->min))
        return plain ? known(DECIMAL_POINT) : UNKNOWN;
    const struct setting learned = trained->conventions.of[COLUMN_NUMBER];
    const unsigned mark = learned.known ? learned.value : by_semicolon;
    if (mark == DECIMAL_POINT ? by_semicolon : plain)
        return UNKNOWN;
    return is_strange(table, survey, trained, mark) ? UNKNOWN : known(mark);
}

static bool is_dotted(const struct table *table, const struct survey *survey, int row)
{
    const char *date = table_cell(table, survey->column, row).data;
    return date[strcspn(date, "./-")] == '.';
}

/* Those who write dates with dots, or files with semicolons, put the day first. */
static struct setting presume_date_order(const struct reading *reading, const struct survey *survey,
                                         const struct recipe_column *trained)
{
    const struct table *table = reading->table;
    const struct text cell = table_cell(table, survey->column, survey->ambiguous);
    const bool dotted = is_dotted(table, survey, survey->ambiguous);
    const struct setting learned = trained ? trained->conventions.of[COLUMN_DATE] : UNKNOWN;
    if (!learned.known)
        return dotted ? known(DAY_FIRST) : UNKNOWN;
    if (learned.value == MONTH_FIRST && (dotted || table->delimiter.value == BY_SEMICOLON))
        return UNKNOWN;
    if (!dotted)
        warnings_add(reading->warnings, reading->arena,
                     "\"%s\" in column \"%.60s\" was read with the %s first, as in training. Set "
                     "date_order to be sure.",
                     cell.data, trained->name, learned.value == DAY_FIRST ? "day" : "month");
    return learned;
}

/* That other dates have the month first says nothing of those with dots. */
static enum error_code check_dots(const struct reading *reading, const struct survey *survey)
{
    const struct table *table = reading->table;
    const int witness = survey->only[MONTH_FIRST];
    if (!is_dotted(table, survey, survey->ambiguous) ||
        (witness != NO_ROW && is_dotted(table, survey, witness)))
        return ERR_NONE;
    return table_refuse_cell(table, survey->column, survey->ambiguous, reading->failure,
                             "whose dots suggest that the day comes first, but other dates have "
                             "the month first. Write them alike, or set date_order.");
}

static enum error_code settle_doubt(const struct reading *reading, const struct evidence *evidence,
                                    const struct recipe_column *trained,
                                    const struct survey *survey, struct setting *settled)
{
    const enum column_type type = survey->type;
    const struct setting given = reading->dialect->conventions.of[type];
    const bool *shown = evidence->shown[type];
    if (settled->known && given.known && settled->value != given.value)
        return table_refuse_cell(reading->table, survey->column, survey->only[settled->value],
                                 reading->failure,
                                 "which does not fit %s=%s. Correct the cell or the parameter.",
                                 WORDING[type].parameter, WORDING[type].choices[given.value]);
    if (!settled->known && !given.known && shown[0] != shown[1] &&
        !(type == COLUMN_NUMBER && trained &&
          is_strange(reading->table, survey, trained, shown[1])))
        *settled = known(shown[1]);
    else if (!settled->known)
        *settled = given;
    if (type == COLUMN_DATE && settled->known && settled->value == MONTH_FIRST && !given.known)
        TRY(check_dots(reading, survey));
    if (!settled->known)
        *settled = type == COLUMN_NUMBER ? presume_decimal(reading->table, survey, trained)
                                         : presume_date_order(reading, survey, trained);
    if (settled->known)
        return ERR_NONE;
    return table_refuse_cell(reading->table, survey->column, doubtful_row(survey), reading->failure,
                             "%s, and no other cell settles it. Set %s to %s or %s.",
                             WORDING[type].doubt, WORDING[type].parameter, WORDING[type].choices[0],
                             WORDING[type].choices[1]);
}

static enum error_code refuse_mixture(const struct reading *reading, const struct survey *survey)
{
    const int first = survey->only[survey->only[1] < survey->only[0]];
    const int second = survey->only[survey->only[1] > survey->only[0]];
    const struct text other = table_cell(reading->table, survey->column, first);
    return table_refuse_cell(reading->table, survey->column, second, reading->failure,
                             "but \"%.*s\" in %s, and no one %s fits both. Write them alike, or "
                             "list the column in categories or ignore.",
                             text_excerpt(other), other.data,
                             table_place(reading->table, first).text,
                             WORDING[survey->type].parameter);
}

/* A number above 1 among percentages may be a fraction, or lack its sign. */
static int doubtful_percentage(const struct table *table, const struct survey *survey,
                               const struct recipe_column *trained)
{
    if (!is_percent(survey->unit) && !(trained && is_percent(trained->unit)))
        return NO_ROW;
    if (survey->unit || survey->bare_percentage == NO_ROW)
        return survey->bare_percentage;
    for (int i = survey->bare_percentage; i < table->rows; i++)
        if (fabs(survey->values[i]) > 1 && strangeness(trained, survey->values[i]) > 0)
            return i;
    return NO_ROW;
}

static enum error_code check_units(const struct reading *reading, const struct survey *survey,
                                   const struct recipe_column *trained)
{
    const struct table *table = reading->table;
    if (survey->other_unit != NO_ROW)
        return table_refuse_cell(table, survey->column, survey->other_unit, reading->failure,
                                 "but other cells are in %s. Convert them to one unit.",
                                 survey->unit);
    const int doubtful = doubtful_percentage(table, survey, trained);
    if (doubtful != NO_ROW)
        return table_refuse_cell(table, survey->column, doubtful, reading->failure,
                                 "but it holds percentages, where 12%% is 0.12. Add the %% sign.");
    if (!trained || !survey->unit)
        return ERR_NONE;
    const bool fractions = trained->min >= -1 && trained->max <= 1;
    if (trained->unit ? strcmp(trained->unit, survey->unit) == 0
                      : !is_percent(survey->unit) || fractions)
        return ERR_NONE;
    return failure_set(reading->failure, FAILURE_WRONG, "/X",
                       "Column \"%.60s\" is in %s, but the model was trained on %.20s. Write it as "
                       "in training.",
                       trained->name, survey->unit,
                       trained->unit ? trained->unit : "plain numbers");
}

enum error_code survey_settle(const struct reading *reading, const struct evidence *evidence,
                              const struct recipe_column *trained, struct survey *survey,
                              struct column_report *report)
{
    report->type = survey->type;
    report->empty += survey->empty + survey->words;
    report->unit = survey->unit;
    if (survey->type == COLUMN_BOOLEAN)
        return ERR_NONE;
    const bool shows[2] = {survey->only[0] != NO_ROW, survey->only[1] != NO_ROW};
    if (shows[0] && shows[1])
        return refuse_mixture(reading, survey);
    struct setting *settled = &report->conventions.of[survey->type];
    *settled = (struct setting){shows[1], shows[0] || shows[1]};
    if (survey->ambiguous != NO_ROW) {
        TRY(settle_doubt(reading, evidence, trained, survey, settled));
        if (settled->value != survey->convention)
            TRY(survey_switch_convention(reading, survey));
    }
    return check_units(reading, survey, trained);
}
