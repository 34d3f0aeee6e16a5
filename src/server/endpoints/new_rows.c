#include "server/endpoints/new_rows.h"

#include "server/tables/libsvm.h"

/* A file need not reach the last feature, so it takes its width from the model. */
static enum error_code read_libsvm(const struct reading *reading, struct text source,
                                   const struct preparation *preparation, int width,
                                   struct matrix *X)
{
    const struct dialect *dialect = reading->dialect;
    const bool zero_based = dialect->has_zero_based ? dialect->zero_based : preparation->zero_based;
    struct libsvm_file file = {0};
    TRY(libsvm_read(source, (struct setting){zero_based, true}, reading->arena, reading->failure,
                    &file));
    const int columns = preparation->has_recipe ? preparation->recipe.columns.count : width;
    const int dropped = libsvm_fit_width(&file, columns);
    if (dropped > 0)
        warnings_add(reading->warnings, reading->arena,
                     "The model has %d features, so the entries with a higher index, %d in all, "
                     "were passed over.",
                     columns, dropped);
    *X = file.X;
    return ERR_NONE;
}

static enum error_code prepare(struct reading *reading, const struct call *call,
                               const struct preparation *preparation, int width,
                               struct table_report *report, struct matrix *X)
{
    const struct recipe *recipe = preparation->has_recipe ? &preparation->recipe : NULL;
    if (call->form == FORM_CSV)
        TRY(csv_read(reading, call->file, &preparation->recipe.names));
    if (reading->table)
        return recipe ? recipe_apply(reading, recipe, report, X)
                      : table_as_matrix(reading, width, report, X);
    if (call->form == FORM_LIBSVM) {
        TRY(read_libsvm(reading, call->file, preparation, width, X));
        *report = report_of_matrix(X);
    }
    return recipe ? recipe_apply_to_matrix(reading, recipe, X) : ERR_NONE;
}

enum error_code new_rows_prepare(const struct new_rows *rows, const struct preparation *preparation,
                                 int width, struct call *call, struct table_report *report,
                                 struct warnings *warnings, struct matrix *X)
{
    const double began = clock_seconds();
    struct arena scratch = arena_child(call->task.arena);
    struct reading reading = {&rows->dialect, call->task.arena, &scratch,
                              call->failure,  warnings,         .table = rows->sent.table};
    *X = rows->sent.matrix;
    const enum error_code code = prepare(&reading, call, preparation, width, report, X);
    arena_free(&scratch);
    call->timing.parse += clock_seconds() - began;
    return code;
}
