/* The target and the weights, and the rows that lack them. */
#include "server/tables/steps.h"

enum { MOST_LABELS = 200000 };

/* From here on, different whole numbers read as the same double. */
static const double FIRST_AMBIGUOUS = 0x1p53;

static bool has_tag(const struct table *table, int column, enum cell_tag tag)
{
    const char *at = table->columns[column].cells;
    for (int i = 0; i < table->rows; i++)
        if (cell_tag(cell_next(&at)) == tag)
            return true;
    return false;
}

/* Labels come back as they were sent: JSON strings stay strings, as do codes such as 007. */
static bool are_numeric_labels(const struct table *table, const struct survey *survey)
{
    const char *at = table->columns[survey->column].cells;
    for (int i = 0; i < table->rows; i++) {
        const struct text cell = cell_next(&at);
        if ((cell.data[0] == '0' && is_digit(cell.data[1])) ||
            fabs(survey->values[i]) >= FIRST_AMBIGUOUS)
            return false;
    }
    return !survey->unit && (table->lines || has_tag(table, survey->column, TAG_NUMBER));
}

static enum error_code survey_quantities(struct fit *fit, int c, const char *purpose)
{
    struct survey *survey = &fit->columns[c].survey;
    TRY(survey_column(fit->reading, c, COLUMN_NUMBER, SURVEY_ALL, survey));
    if (survey->words == 0 || wants_type(&fit->columns[c], COLUMN_NUMBER))
        return ERR_NONE;
    return table_refuse_cell(fit->reading->table, c, survey->first_word, fit->reading->failure,
                             "but %s. Correct the cell, or list its text in missing or the column "
                             "in numbers to leave such rows out.",
                             purpose);
}

static enum error_code survey_words(struct fit *fit)
{
    const struct reading *reading = fit->reading;
    struct fitted_column *column = &fit->columns[fit->target];
    column->survey.type = COLUMN_CATEGORY;
    TRY(categories_find(reading, fit->target, wants_type(column, COLUMN_CATEGORY), MOST_LABELS,
                        column->survey.values, &column->categories));
    if (!column->categories.too_many)
        return ERR_NONE;
    return failure_set(reading->failure, FAILURE_WRONG, "/target",
                       "The target has more than %d different labels. Name another column.",
                       MOST_LABELS);
}

/* With `presence_only`, it is enough that the rows without a target get NAN. */
static enum error_code survey_target(struct fit *fit, bool presence_only)
{
    const int c = fit->target;
    struct fitted_column *column = &fit->columns[c];
    struct survey *survey = &column->survey;
    if (fit->use == TARGET_QUANTITIES)
        return survey_quantities(fit, c, "a regression predicts numbers");
    if (wants_type(column, COLUMN_NUMBER))
        return survey_column(fit->reading, c, COLUMN_NUMBER, SURVEY_ALL, survey);
    TRY(survey_column(fit->reading, c, COLUMN_NUMBER, SURVEY_TO_GUESS, survey));
    if (survey->words > 0)
        TRY(survey_column(fit->reading, c, COLUMN_BOOLEAN, SURVEY_TO_GUESS, survey));
    const bool regular = survey->words == 0 && survey->found > 0 && !column->wanted_type.known;
    if (regular && (presence_only || (survey->type == COLUMN_NUMBER &&
                                      are_numeric_labels(fit->reading->table, survey))))
        return ERR_NONE;
    return survey_words(fit);
}

static enum error_code survey_weights(struct fit *fit)
{
    return survey_quantities(fit, fit->weight, "weights are numbers");
}

enum error_code fit_survey_answers(struct fit *fit)
{
    /* Selecting the rows has found the labels already, if they are words and no row went. */
    if (fit->target != NOT_FOUND &&
        (fit->reading->table->numbers || fit->columns[fit->target].survey.type != COLUMN_CATEGORY))
        TRY(survey_target(fit, false));
    return fit->weight == NOT_FOUND ? ERR_NONE : survey_weights(fit);
}

static enum error_code check_count(const struct fit *fit, const char *pointer, int count)
{
    if (count == 0 || count == fit->reading->table->rows)
        return ERR_NONE;
    return failure_set(fit->reading->failure, FAILURE_WRONG, pointer,
                       "%s has %d entries, but X has %d rows. Send one for each row.", pointer + 1,
                       count, fit->reading->table->rows);
}

static enum error_code mark_rows(struct fit *fit, bool *kept)
{
    const struct table *table = fit->reading->table;
    const double *targets =
        fit->target == NOT_FOUND ? NULL : fit->columns[fit->target].survey.values;
    const double *weights = fit->weight != NOT_FOUND ? fit->columns[fit->weight].survey.values
                            : fit->weights.size      ? fit->weights.values
                                                     : NULL;
    for (int i = 0; i < table->rows; i++) {
        if (weights && weights[i] < 0)
            return failure_set(fit->reading->failure, FAILURE_WRONG, "/sample_weight",
                               "The weight in %s is negative. Give zero or more.",
                               table_place(table, i).text);
        const bool no_target = targets && isnan(targets[i]),
                   no_weight = weights && isnan(weights[i]);
        const char *reason = no_target                    ? "It has no target."
                             : no_weight                  ? "It has no weight."
                             : weights && weights[i] == 0 ? "Its weight is zero."
                                                          : NULL;
        kept[i] = !reason;
        if (reason)
            report_leave_out_row(&fit->report, table, i, reason);
        if (no_target)
            report_column(&fit->report, fit->target)->empty++;
        if (no_weight && fit->weight != NOT_FOUND)
            report_column(&fit->report, fit->weight)->empty++;
    }
    return ERR_NONE;
}

/* Of y and sample_weight, where they came beside the table. */
static enum error_code keep_entries(struct fit *fit)
{
    const struct table *table = fit->reading->table;
    struct arena *arena = fit->reading->arena;
    union label *y = ARENA_NEW(arena, union label, fit->y.count);
    double *weights = ARENA_NEW(arena, double, fit->weights.size);
    TRY(arena_status(arena));
    for (int i = 0; fit->y.count && i < table->rows; i++)
        y[i] = fit->y.values[table_row_number(table, i)];
    for (int i = 0; fit->weights.size && i < table->rows; i++)
        weights[i] = fit->weights.values[table_row_number(table, i)];
    fit->y = (struct labels){fit->y.kind, fit->y.count ? table->rows : 0, y};
    fit->weights = (struct vector){fit->weights.size ? table->rows : 0, weights};
    return ERR_NONE;
}

enum error_code fit_select_rows(struct fit *fit)
{
    const struct reading *reading = fit->reading;
    struct table *table = reading->table;
    TRY(check_count(fit, "/y", fit->y.count));
    TRY(check_count(fit, "/sample_weight", fit->weights.size));
    if (fit->target != NOT_FOUND && !table->lines && has_tag(table, fit->target, TAG_NESTED))
        return failure_set(reading->failure, FAILURE_WRONG, "/target",
                           "The target holds arrays or objects. Give each row one value.");
    if (fit->target != NOT_FOUND)
        TRY(survey_target(fit, true));
    if (fit->weight != NOT_FOUND)
        TRY(survey_weights(fit));
    bool *kept = ARENA_NEW(reading->scratch, bool, table->rows);
    TRY(arena_status(reading->scratch));
    TRY(mark_rows(fit, kept));
    const struct row_report *first = fit->report.rows_left_out.items;
    if (fit->report.rows_used == 0)
        return failure_set(reading->failure, FAILURE_WRONG, "/X",
                           "Every row was left out, the first because: %s Check target and "
                           "sample_weight.",
                           first->reason);
    if (fit->report.rows_used < table->rows)
        warnings_add(reading->warnings, reading->arena,
                     "%d of %d rows left out, first %s: %s See table.rows_left_out.",
                     table->rows - fit->report.rows_used, table->rows,
                     table_place(table, first->row).text, first->reason);
    TRY(table_keep_rows(table, kept, reading->arena));
    return keep_entries(fit);
}

static bool are_true_and_false(const struct table *table, int column, const struct list *names)
{
    for (int k = 0; k < names->count; k++) {
        const struct text name = text_of(((const char **)names->items)[k]);
        if (cell_truth(name, false) == NO_TRUTH || name.size < strlen("true"))
            return false;
    }
    return table->lines || has_tag(table, column, TAG_BOOLEAN);
}

/* Among large classes, one of a single row is more likely a slip. */
static enum error_code warn_of_lone_label(const struct fit *fit)
{
    enum { LARGE_CLASS = 5 };
    const struct reading *reading = fit->reading;
    const int rows = reading->table->rows;
    int *sizes = ARENA_ZEROED(reading->scratch, int, fit->classes.count);
    TRY(arena_status(reading->scratch));
    int lone = 0;
    for (int i = 0; i < rows; i++)
        sizes[fit->places[i]]++;
    while (lone < rows && sizes[fit->places[lone]] > 1)
        lone++;
    if (lone < rows && rows >= LARGE_CLASS * fit->classes.count)
        warnings_add(reading->warnings, reading->arena,
                     "The class \"%.60s\" has only %s. If it is misspelt, correct it.",
                     fit->y.values[lone].string, table_place(reading->table, lone).text);
    return ERR_NONE;
}

static enum error_code label_with_words(struct fit *fit, union label *y)
{
    const struct reading *reading = fit->reading;
    struct fitted_column *column = &fit->columns[fit->target];
    struct column_report *report = report_column(&fit->report, fit->target);
    TRY(categories_keep(reading, &column->categories, report));
    const struct list *names = &column->categories.names;
    const bool booleans = are_true_and_false(reading->table, fit->target, names);
    union label *words = ARENA_NEW(reading->scratch, union label, names->count);
    int *places = ARENA_NEW(reading->arena, int, reading->table->rows);
    TRY(arena_status(reading->arena));
    for (int k = 0; k < names->count; k++) {
        const char *name = ((const char **)names->items)[k];
        words[k] = booleans ? (union label){.number = cell_truth(text_of(name), false)}
                            : (union label){.string = name};
        if (!column->wanted_type.known && cell_is_placeholder(text_of(name)))
            warnings_add(reading->warnings, reading->arena,
                         "\"%s\" was taken for a class. If it marks rows without a target, list it "
                         "in missing.",
                         name);
    }
    fit->y.kind = booleans ? LABELS_BOOLEANS : LABELS_STRINGS;
    const int *place_of = NULL;
    TRY(labels_classify(&(struct labels){fit->y.kind, names->count, words}, reading->arena,
                        &fit->classes, &place_of));
    for (int i = 0; i < reading->table->rows; i++) {
        places[i] = place_of[(int)column->survey.values[i]];
        y[i] = fit->classes.values[places[i]];
    }
    fit->places = places;
    if (!booleans)
        return warn_of_lone_label(fit);
    report->type = COLUMN_BOOLEAN;
    return ERR_NONE;
}

enum error_code fit_settle_answers(struct fit *fit, const struct evidence *evidence)
{
    const struct reading *reading = fit->reading;
    const int rows = reading->table->rows;
    if (fit->weight != NOT_FOUND) {
        struct survey *survey = &fit->columns[fit->weight].survey;
        TRY(survey_settle(reading, evidence, NULL, survey,
                          report_column(&fit->report, fit->weight)));
        fit->weights =
            (struct vector){rows, ARENA_COPY(reading->arena, double, survey->values, rows)};
    }
    if (fit->target == NOT_FOUND)
        return arena_status(reading->arena);
    struct survey *survey = &fit->columns[fit->target].survey;
    union label *y = ARENA_NEW(reading->arena, union label, rows);
    TRY(arena_status(reading->arena));
    fit->y = (struct labels){LABELS_NUMBERS, rows, y};
    if (survey->type == COLUMN_CATEGORY)
        return label_with_words(fit, y);
    TRY(survey_settle(reading, evidence, NULL, survey, report_column(&fit->report, fit->target)));
    for (int i = 0; i < rows; i++)
        y[i].number = survey->values[i];
    return ERR_NONE;
}
