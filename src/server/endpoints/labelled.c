#include "server/endpoints/labelled.h"

#include "server/tables/encode.h"
#include "server/tables/libsvm.h"

#include <stdio.h>

bool labelled_was_sent(const struct labelled *data, const struct call *call)
{
    return call->form != FORM_JSON || !type_samples.is_blank(&data->sent);
}

static enum error_code refuse_column_names(const struct labelled *data, struct error *error)
{
    const struct column_choices *choices = &data->choices;
    const char *pointer = choices->target             ? "/target"
                          : choices->ignore.count     ? "/ignore"
                          : choices->numbers.count    ? "/numbers"
                          : choices->dates.count      ? "/dates"
                          : choices->categories.count ? "/categories"
                          : data->weights.column      ? "/sample_weight"
                                                      : NULL;
    if (!pointer)
        return ERR_NONE;
    return error_invalid(
        error, pointer,
        "%s names a column, but the data is a matrix, whose columns have no names. "
        "Leave it out, or send X as objects or the body as text/csv.",
        pointer + 1);
}

static enum error_code read_libsvm(struct labelled *data, enum target_use use,
                                   const struct call *call)
{
    const struct setting zero_based = {data->dialect.zero_based, data->dialect.has_zero_based};
    struct libsvm_file file = {0};
    TRY(libsvm_read(call->file, zero_based, call->task.arena, call->failure, &file));
    data->X = file.X;
    data->y = use == TARGET_UNUSED ? (struct labels){0} : file.y;
    data->preparation.zero_based = file.zero_based;
    data->report = report_of_matrix(&file.X);
    return ERR_NONE;
}

static enum error_code read_csv(const struct labelled *data, const struct call *call,
                                struct reading *reading)
{
    struct dictionary expected = {0};
    if (data->choices.target)
        TRY(dictionary_add_word(&expected, text_of(data->choices.target), reading->scratch,
                                &(int){0}));
    return csv_read(reading, call->file, &expected);
}

enum error_code labelled_read(struct labelled *data, enum target_use use, const struct call *call,
                              struct reading *reading, struct fit *fit)
{
    data->is_table = call->form == FORM_CSV || data->sent.table;
    data->X = data->sent.matrix;
    if (!data->is_table) {
        TRY(refuse_column_names(data, call->task.error));
        return call->form == FORM_LIBSVM ? read_libsvm(data, use, call) : ERR_NONE;
    }
    if (data->choices.target && data->y.count > 0)
        return error_invalid(call->task.error, "/y", "y and target were both sent. Send one.");
    reading->dialect = &data->dialect;
    reading->arena = call->task.arena;
    reading->failure = call->failure;
    reading->warnings = &data->warnings;
    reading->table = data->sent.table;
    if (call->form == FORM_CSV)
        TRY(read_csv(data, call, reading));
    *fit = (struct fit){
        reading, &data->choices, use, data->weights.column, data->weights.vector, .y = data->y};
    TRY(table_fit(fit));
    data->y = fit->y;
    data->weights.vector = fit->weights;
    data->classes = fit->classes;
    data->places = fit->places;
    data->row_numbers = reading->table->numbers;
    data->preparation = fit->preparation;
    data->report = fit->report;
    return ERR_NONE;
}

static enum error_code encode(struct labelled *data, enum target_use use, const struct fit *fit)
{
    const struct reading *reading = fit->reading;
    if (data->y.count == 0 && use != TARGET_UNUSED)
        return failure_set(reading->failure, FAILURE_WRONG, "/target",
                           "target is missing. Name the column to learn, one of %s.",
                           table_names(reading->table, NULL).text);
    if (data->preparation.has_recipe)
        return recipe_encode(&data->preparation.recipe, fit->values, reading->table->rows,
                             reading->arena, reading->failure, &data->X);
    for (int c = 0; c < reading->table->width; c++) {
        const struct column_report *column = report_column(&fit->report, c);
        if (column->reason)
            return failure_set(reading->failure, FAILURE_WRONG, "/X",
                               "No column is left to learn from. The first to be left out was "
                               "\"%.60s\": %s POST /table gives the reason for each.",
                               column->name, column->reason);
    }
    return failure_set(reading->failure, FAILURE_WRONG, "/X",
                       "The table has no column to learn from. Add some, or set delimiter if its "
                       "columns were not told apart.");
}

enum error_code labelled_prepare(struct labelled *data, enum target_use use, struct call *call)
{
    struct arena scratch = arena_child(call->task.arena);
    struct reading reading = {.scratch = &scratch};
    struct fit fit = {0};
    enum error_code code = labelled_read(data, use, call, &reading, &fit);
    if (code == ERR_NONE && fit.reading)
        code = encode(data, use, &fit);
    arena_free(&scratch);
    return code;
}

/* From here on, different whole numbers read as the same double. */
static const double FIRST_AMBIGUOUS = 0x1p53;

static enum error_code check_count(const struct labelled *data, const char *noun,
                                   struct error *error)
{
    if (data->y.count == data->X.rows)
        return ERR_NONE;
    return error_invalid(error, "/y",
                         "y has %d %ss, but X is %d by %d. Send one %s for each row of X.",
                         data->y.count, noun, data->X.rows, data->X.cols, noun);
}

static enum error_code check_exact(const struct labels *y, struct error *error)
{
    for (int i = 0; y->kind == LABELS_NUMBERS && i < y->count; i++) {
        if (fabs(y->values[i].number) < FIRST_AMBIGUOUS)
            continue;
        char pointer[16];
        (void)snprintf(pointer, sizeof pointer, "/y/%d", i);
        return error_invalid(error, pointer,
                             "y[%d] is too large to be kept exactly. Send labels like this as "
                             "strings.",
                             i);
    }
    return ERR_NONE;
}

enum error_code labelled_classify(struct labelled *data, const struct task *task)
{
    if (data->places)
        return ERR_NONE;
    TRY(check_count(data, "label", task->error));
    TRY(check_exact(&data->y, task->error));
    return labels_classify(&data->y, task->arena, &data->classes, &data->places);
}

enum error_code labelled_targets(const struct labelled *data, const struct task *task,
                                 const double **targets)
{
    TRY(check_count(data, "number", task->error));
    if (data->y.kind != LABELS_NUMBERS)
        return error_invalid(task->error, "/y",
                             "y holds %s, but a regression predicts numbers. Send numbers, or "
                             "leave type out to classify.",
                             data->y.kind == LABELS_STRINGS ? "strings" : "booleans");
    double *numbers = ARENA_NEW(task->arena, double, data->y.count);
    TRY(arena_status(task->arena));
    for (int i = 0; i < data->y.count; i++)
        numbers[i] = data->y.values[i].number;
    *targets = numbers;
    return ERR_NONE;
}

enum error_code labelled_blame(const struct labelled *data, enum error_code code,
                               struct error *error)
{
    if (code == ERR_INVALID && data->choices.target && strcmp(error->pointer, "/y") == 0)
        (void)snprintf(error->pointer, sizeof error->pointer, "/target");
    return code;
}

void labelled_warn(const struct labelled *data, struct arena *arena, struct warnings *warnings)
{
    for (const struct warning *warning = data->warnings.first; warning; warning = warning->next)
        warnings_add(warnings, arena, "%s", warning->text);
}
