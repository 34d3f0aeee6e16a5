#include "server/tables/steps.h"

static bool is_feature(const struct fit *fit, int c)
{
    return report_column(&fit->report, c)->role == ROLE_FEATURE;
}

/* The mean fills the empty cells, so they add nothing to the variance. Sums are of the values over
 * a power of two near the largest, which cannot overflow. */
static void measure(const double *values, int rows, bool scale, struct recipe_column *column)
{
    double low = INFINITY, high = -INFINITY, sum = 0, squares = 0;
    int count = 0, exponent = 0;
    for (int i = 0; i < rows; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
        count += !isnan(values[i]);
    }
    frexp(fmax(1e-300, fmax(-low, high)), &exponent);
    const double shrink = ldexp(1, -exponent);
    for (int i = 0; i < rows; i++)
        sum += isnan(values[i]) ? 0 : values[i] * shrink;
    const double mean = sum / count;
    for (int i = 0; i < rows; i++)
        squares += isnan(values[i]) ? 0 : (values[i] * shrink - mean) * (values[i] * shrink - mean);
    column->fill = fmin(high, fmax(low, mean / shrink));
    if (column->type == COLUMN_BOOLEAN)
        return;
    column->min = low;
    column->max = high;
    if (!scale)
        return;
    const double deviation = sqrt(squares / rows) / shrink;
    column->offset = column->fill;
    column->spread = low < high && isnormal(deviation) ? deviation : 1;
}

static struct recipe_column recipe_for(const struct fit *fit, int c)
{
    const struct fitted_column *fitted = &fit->columns[c];
    const struct column_report *report = report_column(&fit->report, c);
    struct recipe_column column = recipe_column_create(report->name, report->type);
    if (column.type == COLUMN_CATEGORY) {
        column.categories = fitted->categories.names;
        return column;
    }
    column.conventions = report->conventions;
    column.unit = report->unit;
    column.words_are_empty = fitted->survey.words > 0;
    measure(fitted->survey.values, fit->reading->table->rows,
            !fit->choices->has_scale || fit->choices->scale, &column);
    return column;
}

static enum error_code write_recipe(struct fit *fit)
{
    const struct reading *reading = fit->reading;
    const int width = reading->table->width;
    struct recipe *recipe = &fit->preparation.recipe;
    recipe->target =
        fit->target == NOT_FOUND ? NULL : report_column(&fit->report, fit->target)->name;
    recipe->missing = reading->dialect->missing;
    recipe->columns.items = ARENA_NEW(reading->arena, struct recipe_column, width);
    fit->values = ARENA_NEW(reading->scratch, const double *, width);
    TRY(arena_status(reading->arena));
    for (int c = 0; c < width; c++) {
        if (!is_feature(fit, c))
            continue;
        fit->values[recipe->columns.count] = fit->columns[c].survey.values;
        *recipe_column(recipe, recipe->columns.count++) = recipe_for(fit, c);
    }
    if (recipe_width(recipe) > RECIPE_MOST_FEATURES)
        return failure_set(
            reading->failure, FAILURE_TOO_LARGE, "/X",
            "The categories make %zu features, and the limit is %d. List the columns "
            "with the most in ignore.",
            recipe_width(recipe), RECIPE_MOST_FEATURES);
    fit->preparation.has_recipe = recipe->columns.count > 0;
    return recipe_name_features(recipe, reading->arena, &fit->preparation.features);
}

/* A lone column that counts up, such as the year, is what the caller means to learn from. */
static void keep_lone_counter(struct fit *fit)
{
    const struct table *table = fit->reading->table;
    struct column_report *first = report_column(&fit->report, 0);
    for (int c = 0; c < table->width; c++)
        if (is_feature(fit, c))
            return;
    if (table->width == 0 || fit->columns[0].suspicion != SUSPECT_SURELY ||
        first->type != COLUMN_NUMBER || column_is_named_as_identifier(&table->columns[0]))
        return;
    first->role = ROLE_FEATURE;
    first->reason = NULL;
    fit->columns[0].suspicion = SUSPECT_PERHAPS;
}

static bool may_be_codes(const struct fitted_column *column)
{
    return column->survey.type == COLUMN_NUMBER && column->survey.padded != NO_ROW &&
           !column->wanted_type.known && !column->suspicion;
}

static void warn_of_codes(const struct reading *reading, const struct survey *survey)
{
    const struct text cell = table_cell(reading->table, survey->column, survey->padded);
    warnings_add(reading->warnings, reading->arena,
                 "Column \"%.60s\" was read as numbers, but \"%.*s\" in %s looks like a code. If "
                 "so, list the column in categories or ignore; if not, in numbers.",
                 reading->table->columns[survey->column].name, text_excerpt(cell), cell.data,
                 table_place(reading->table, survey->padded).text);
}

/* Such as 5 kg, 12:30 or a date in another language. */
static bool may_be_quantities(const struct fitted_column *column)
{
    enum { TELLING = 10 };
    const struct list *names = &column->categories.names;
    if (column->survey.type != COLUMN_CATEGORY || column->wanted_type.known)
        return false;
    int count = 0;
    for (int k = 0; k < names->count; k++)
        count += is_digit(*((const char **)names->items)[k]);
    return count > TELLING && 2 * count > names->count;
}

/* candidate marks the columns that the request did not set aside. */
static void warn_of_columns(const struct fit *fit, const bool *candidate)
{
    enum { MOST_WARNINGS = 10 };
    const struct reading *reading = fit->reading;
    int count = 0;
    for (int c = 0; c < reading->table->width; c++) {
        const struct column_report *report = report_column(&fit->report, c);
        const bool dropped = candidate[c] && !is_feature(fit, c);
        const bool only_padding =
            reading->table->columns[c].unnamed && report->empty == reading->table->rows;
        if (dropped && !only_padding && count++ < MOST_WARNINGS)
            warnings_add(reading->warnings, reading->arena, "Column \"%.60s\" was left out. %s",
                         report->name, report->reason);
        if (is_feature(fit, c) && fit->columns[c].suspicion && count++ < MOST_WARNINGS)
            warnings_add(reading->warnings, reading->arena,
                         "Column \"%.60s\" is a feature, but may be an identifier. If so, list it "
                         "in ignore; if not, in %s.",
                         report->name, report->type == COLUMN_NUMBER ? "numbers" : "categories");
        else if (is_feature(fit, c) && may_be_codes(&fit->columns[c]) && count++ < MOST_WARNINGS)
            warn_of_codes(reading, &fit->columns[c].survey);
        else if (is_feature(fit, c) && may_be_quantities(&fit->columns[c]) &&
                 count++ < MOST_WARNINGS)
            warnings_add(
                reading->warnings, reading->arena,
                "Column \"%.60s\" was read as %d categories, but most start with a digit. "
                "If they are quantities, write plain numbers or ISO dates; if not, list it "
                "in categories.",
                report->name, report->distinct);
    }
    if (count > MOST_WARNINGS)
        warnings_add(reading->warnings, reading->arena,
                     "%d more columns were left out or are in doubt. See table.columns.",
                     count - MOST_WARNINGS);
}

enum error_code table_fit(struct fit *fit)
{
    struct reading *reading = fit->reading;
    const int width = reading->table->width;
    fit->columns = ARENA_ZEROED(reading->scratch, struct fitted_column, width + 1);
    bool *candidate = ARENA_NEW(reading->scratch, bool, width);
    TRY(arena_status(reading->scratch));
    TRY(report_begin(reading->table, reading->arena, &fit->report));
    TRY(reading_add_missing(reading, &reading->dialect->missing));
    TRY(fit_assign_roles(fit));
    TRY(fit_select_rows(fit));
    TRY(fit_survey_answers(fit));
    struct evidence evidence = {0};
    for (int c = 0; c < width; c++) {
        candidate[c] = is_feature(fit, c);
        if (candidate[c])
            TRY(fit_survey_feature(fit, c));
        if (report_column(&fit->report, c)->role != ROLE_LEFT_OUT)
            evidence_add(&evidence, &fit->columns[c].survey);
    }
    TRY(fit_settle_answers(fit, &evidence));
    for (int c = 0; c < width; c++)
        if (is_feature(fit, c))
            TRY(fit_settle_feature(fit, &evidence, c));
    keep_lone_counter(fit);
    report_finish(&fit->report, reading->table);
    warn_of_columns(fit, candidate);
    return write_recipe(fit);
}
