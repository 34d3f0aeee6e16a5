#include "server/tables/apply.h"

#include "server/tables/encode.h"
#include "server/tables/settle.h"
#include "server/tables/years.h"

enum { MOST_WARNINGS = 10 };

struct application {
    struct reading *reading;
    const struct recipe *recipe;
    struct table_report *report;
    struct survey *surveys; /* for each of the recipe's columns */
    bool *unused;           /* for each of the table's */
    int warnings;
};

static enum error_code refuse_absent(const struct application *application, const char *name)
{
    const struct table *table = application->reading->table;
    const struct phrase others = table_names(table, application->unused);
    return failure_set(application->reading->failure, FAILURE_WRONG, "/X",
                       "The model needs the column \"%.60s\", which no row has%s%s%s. Add it or "
                       "correct its name. To have it filled, send %s.",
                       name, *others.text ? " (the model does not use " : "", others.text,
                       *others.text ? ")" : "", table->lines ? "empty cells" : "null");
}

/* Exact names go first, so that of "t" and "T" neither stands in for the other. */
static enum error_code match_columns(struct application *application)
{
    const struct table *table = application->reading->table;
    const struct recipe *recipe = application->recipe;
    for (int c = 0; c < table->width; c++)
        application->unused[c] = true;
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < recipe->columns.count; k++) {
            const char *name = recipe_column(recipe, k)->name;
            int *matched = &application->surveys[k].column, c = NOT_FOUND;
            if (pass > 0 && *matched != NOT_FOUND)
                continue;
            TRY(table_find(table, text_of(name), &c));
            const bool fits = c != NOT_FOUND && application->unused[c] &&
                              (pass > 0 || strcmp(table->columns[c].name, name) == 0);
            *matched = fits ? c : NOT_FOUND;
            if (fits)
                application->unused[c] = false;
        }
    for (int k = 0; k < recipe->columns.count; k++)
        if (application->surveys[k].column == NOT_FOUND)
            return refuse_absent(application, recipe_column(recipe, k)->name);
    return ERR_NONE;
}

/* A tick box sends true or "on" where the table had Y and N, or yes and nothing. Returns whether
 * the categories are of that kind. */
static bool look_up_truth(const struct recipe_column *column, struct text cell, int *place)
{
    const int truth = cell_truth(cell, true);
    if (truth == NO_TRUTH || column->known.count > 2)
        return false;
    int found = NOT_FOUND;
    for (int k = 0; k < column->known.count; k++) {
        const int meaning = cell_truth(column->known.entries[k].key, true);
        if (meaning == NO_TRUTH || (meaning == truth && found != NOT_FOUND))
            return false;
        found = meaning == truth ? k : found;
    }
    *place = found;
    return true;
}

/* An unseen category counts among the survey's words. */
static enum error_code look_up_categories(const struct reading *reading,
                                          const struct recipe_column *column, struct survey *survey)
{
    survey->type = COLUMN_CATEGORY;
    survey->values = ARENA_NEW(reading->scratch, double, reading->table->rows);
    TRY(arena_status(reading->scratch));
    const char *at = reading->table->columns[survey->column].cells;
    for (int i = 0; i < reading->table->rows; i++) {
        const struct text cell = cell_next(&at);
        int place = NOT_FOUND;
        bool missing = false;
        if (cell_tag(cell) == TAG_NESTED)
            return table_refuse_cell(reading->table, survey->column, i, reading->failure,
                                     "but the model takes one category. Send a string.");
        TRY(reading_is_missing(reading, cell, &missing));
        if (!missing)
            TRY(dictionary_find_word(&column->known, cell, &place));
        if (!missing && place == NOT_FOUND)
            missing = look_up_truth(column, cell, &place);
        survey->values[i] = place == NOT_FOUND ? NAN : (double)place;
        if (place == NOT_FOUND && (missing || cell_is_void(cell)))
            survey->empty++;
        else if (place == NOT_FOUND && survey->words++ == 0)
            survey->first_word = i;
    }
    return ERR_NONE;
}

static enum error_code read_column(const struct reading *reading,
                                   const struct recipe_column *column, struct survey *survey)
{
    if (column->type == COLUMN_CATEGORY)
        return look_up_categories(reading, column, survey);
    TRY(survey_column(reading, survey->column, column->type, SURVEY_LOOSELY, survey));
    if (survey->words == 0 || column->words_are_empty)
        return ERR_NONE;
    return table_refuse_cell(reading->table, survey->column, survey->first_word, reading->failure,
                             "but the model takes a %s there. Correct the cell, or list its text "
                             "in missing to have it filled.",
                             COLUMN_TYPE_NAMES[column->type]);
}

static void report_categories(struct application *application, const struct survey *survey,
                              struct column_report *report)
{
    const struct reading *reading = application->reading;
    report->type = COLUMN_CATEGORY;
    report->empty = survey->empty;
    report->unseen = survey->words;
    report->has_unseen = true;
    if (survey->words == 0 || application->warnings++ >= MOST_WARNINGS)
        return;
    const struct text cell =
        cell_untagged(table_cell(reading->table, survey->column, survey->first_word));
    warnings_add(reading->warnings, reading->arena,
                 "Column \"%.60s\" has a category that the model has not seen in %d of %d rows, "
                 "first \"%.*s\" in %s. It counts as none of the known ones.",
                 report->name, survey->words, reading->table->rows, text_excerpt(cell), cell.data,
                 table_place(reading->table, survey->first_word).text);
}

static enum error_code settle_column(struct application *application,
                                     const struct evidence *evidence, int k)
{
    const struct reading *reading = application->reading;
    const struct recipe_column *column = recipe_column(application->recipe, k);
    struct survey *survey = &application->surveys[k];
    struct column_report *report = report_column(application->report, survey->column);
    const bool category = column->type == COLUMN_CATEGORY;
    report->role = ROLE_FEATURE;
    if (category)
        report_categories(application, survey, report);
    else
        TRY(survey_settle(reading, evidence, column, survey, report));
    if (column->type == COLUMN_DATE)
        TRY(doubt_years(reading, survey, column));
    if (report->empty > 0 && !category && isnan(column->fill))
        return failure_set(reading->failure, FAILURE_WRONG, "/X",
                           "Column \"%.60s\" has empty cells, and a model that was trained on a "
                           "matrix cannot fill them. Give each a number.",
                           report->name);
    if (report->empty > 0 && application->warnings++ < MOST_WARNINGS)
        warnings_add(reading->warnings, reading->arena,
                     "Column \"%.60s\" is empty in %d of %d rows, where it counts as %s.",
                     report->name, report->empty, reading->table->rows,
                     category ? "none of its categories" : "its mean in training");
    return ERR_NONE;
}

/* A field that is misspelt in some rows only shows as empty cells beside a partly filled stranger.
 */
static enum error_code report_unused(struct application *application)
{
    const struct reading *reading = application->reading;
    const struct table *table = reading->table;
    int target = NOT_FOUND;
    if (application->recipe->target)
        TRY(table_find(table, text_of(application->recipe->target), &target));
    report_finish(application->report, table);
    for (int c = 0; c < table->width; c++) {
        struct column_report *report = report_column(application->report, c);
        if (application->unused[c])
            report->reason = c == target ? "It is the target." : "The model does not use it.";
        application->unused[c] &= c != target && report->empty > 0 && !table->lines;
    }
    const struct phrase strangers = table_names(table, application->unused);
    if (application->warnings > 0 && *strangers.text)
        warnings_add(reading->warnings, reading->arena,
                     "Some rows have %s, which the model does not use. Check the spelling.",
                     strangers.text);
    return ERR_NONE;
}

enum error_code recipe_apply(struct reading *reading, const struct recipe *recipe,
                             struct table_report *report, struct matrix *X)
{
    const int count = recipe->columns.count;
    struct application application = {
        reading, recipe, report, .surveys = ARENA_ZEROED(reading->scratch, struct survey, count),
        .unused = ARENA_NEW(reading->scratch, bool, reading->table->width)};
    const double **values = ARENA_NEW(reading->scratch, const double *, count);
    TRY(arena_status(reading->scratch));
    TRY(report_begin(reading->table, reading->arena, report));
    TRY(reading_add_missing(reading, &recipe->missing));
    TRY(reading_add_missing(reading, &reading->dialect->missing));
    TRY(match_columns(&application));
    struct evidence evidence = {0};
    for (int k = 0; k < count; k++) {
        TRY(read_column(reading, recipe_column(recipe, k), &application.surveys[k]));
        evidence_add(&evidence, &application.surveys[k]);
        values[k] = application.surveys[k].values;
    }
    for (int k = 0; k < count; k++)
        TRY(settle_column(&application, &evidence, k));
    TRY(report_unused(&application));
    const struct table *table = reading->table;
    if (table->has_gaps)
        report->lines = (struct indices){
            table->rows, ARENA_COPY(reading->arena, int, table->lines, table->rows)};
    TRY(arena_status(reading->arena));
    return recipe_encode(recipe, values, table->rows, reading->arena, reading->failure, X);
}

enum error_code recipe_apply_to_matrix(const struct reading *reading, const struct recipe *recipe,
                                       struct matrix *X)
{
    const int count = recipe->columns.count;
    bool numeric = true;
    for (int k = 0; k < count; k++)
        numeric &= recipe_column(recipe, k)->type != COLUMN_CATEGORY;
    if (!numeric || X->cols != count)
        return failure_set(
            reading->failure, FAILURE_WRONG, "/X",
            "X is a matrix of %d columns, but the model was trained on a table of "
            "%d%s. Send objects or a CSV with their names, the first being \"%.60s\".",
            X->cols, count, numeric ? "" : " with categories", recipe_column(recipe, 0)->name);
    struct matrix dense, by_column;
    TRY(matrix_to_dense(X, reading->scratch, &dense));
    TRY(matrix_transpose(&dense, reading->scratch, &by_column));
    const double **values = ARENA_NEW(reading->scratch, const double *, count);
    TRY(arena_status(reading->scratch));
    for (int k = 0; k < count; k++)
        values[k] = matrix_row(&by_column, k).values;
    return recipe_encode(recipe, values, dense.rows, reading->arena, reading->failure, X);
}

enum error_code table_as_matrix(struct reading *reading, int width, struct table_report *report,
                                struct matrix *X)
{
    const struct table *table = reading->table;
    if (!table->lines || table->width != width)
        return failure_set(reading->failure, FAILURE_WRONG, "/X",
                           "The model was trained on a matrix, so it knows no names of columns. "
                           "Send a matrix, or a CSV of just its %d columns in their order.",
                           width);
    struct recipe recipe = {
        .columns = {width, ARENA_NEW(reading->scratch, struct recipe_column, width)}};
    TRY(arena_status(reading->scratch));
    for (int c = 0; c < width; c++)
        *recipe_column(&recipe, c) = recipe_column_create(table->columns[c].name, COLUMN_NUMBER);
    warnings_add(reading->warnings, reading->arena,
                 "The model was trained on a matrix, so the columns were taken in their order.");
    return recipe_apply(reading, &recipe, report, X);
}
