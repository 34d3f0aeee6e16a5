/* The columns that a request names. */
#include "server/tables/steps.h"

#include <stdio.h>

static enum error_code refuse_name(const struct fit *fit, const char *field, const char *name)
{
    const struct table *table = fit->reading->table;
    char pointer[32];
    (void)snprintf(pointer, sizeof pointer, "/%s", field);
    return failure_set(fit->reading->failure, FAILURE_WRONG, pointer,
                       "%s names \"%.60s\", but the columns are %s. Name one of those%s.", field,
                       name, table_names(table, NULL).text,
                       table->lines ? ", or set header or delimiter if they were misread" : "");
}

/* A query splits a name with commas in it, so words that name nothing are joined to the next. */
static enum error_code take_column(const struct fit *fit, const char *field,
                                   const struct list *list, int *next, int *column)
{
    enum { MOST_JOINED = 10 };
    const char *const *words = list->items;
    const int first = *next;
    char joined[TABLE_LONGEST_NAME + 2];
    size_t size = 0;
    while (*next < list->count && *next < first + MOST_JOINED) {
        size +=
            snprintf(joined + size, sizeof joined - size, size ? ",%s" : "%s", words[(*next)++]);
        if (size >= sizeof joined)
            break;
        TRY(table_find(fit->reading->table, (struct text){joined, size}, column));
        if (*column != NOT_FOUND)
            return ERR_NONE;
    }
    return refuse_name(fit, field, words[first]);
}

static enum error_code refuse_twice(const struct fit *fit, const char *field, int column)
{
    char pointer[32];
    (void)snprintf(pointer, sizeof pointer, "/%s", field);
    return failure_set(fit->reading->failure, FAILURE_WRONG, pointer,
                       "%s names \"%.60s\", which another field gives another use. Name it once.",
                       field, report_column(&fit->report, column)->name);
}

static enum error_code give_role(struct fit *fit, const char *field, const char *name,
                                 enum column_role role, int *column)
{
    *column = NOT_FOUND;
    if (!name)
        return ERR_NONE;
    TRY(take_column(fit, field, &(struct list){1, &name}, &(int){0}, column));
    struct column_report *report = report_column(&fit->report, *column);
    if (report->role != ROLE_FEATURE)
        return refuse_twice(fit, field, *column);
    report->role = role;
    return ERR_NONE;
}

static enum error_code give_type(struct fit *fit, const char *field, const struct list *names,
                                 enum column_type type)
{
    for (int next = 0, c = 0; next < names->count;) {
        TRY(take_column(fit, field, names, &next, &c));
        if (fit->columns[c].wanted_type.known && !wants_type(&fit->columns[c], type))
            return refuse_twice(fit, field, c);
        fit->columns[c].wanted_type = (struct setting){type, true};
    }
    return ERR_NONE;
}

enum error_code fit_assign_roles(struct fit *fit)
{
    const struct column_choices *choices = fit->choices;
    for (int c = 0; c < fit->reading->table->width; c++)
        report_column(&fit->report, c)->role = ROLE_FEATURE;
    for (int next = 0, c = 0; next < choices->ignore.count;) {
        TRY(take_column(fit, "ignore", &choices->ignore, &next, &c));
        report_column(&fit->report, c)->role = ROLE_LEFT_OUT;
        report_column(&fit->report, c)->reason = "It is listed in ignore.";
    }
    TRY(give_role(fit, "target", choices->target, ROLE_TARGET, &fit->target));
    TRY(give_role(fit, "sample_weight", fit->weight_column, ROLE_WEIGHT, &fit->weight));
    if (fit->target != NOT_FOUND && fit->use == TARGET_UNUSED) {
        report_column(&fit->report, fit->target)->role = ROLE_LEFT_OUT;
        report_column(&fit->report, fit->target)->reason = "one_class learns without a target.";
        fit->target = NOT_FOUND;
    }
    TRY(give_type(fit, "numbers", &choices->numbers, COLUMN_NUMBER));
    TRY(give_type(fit, "dates", &choices->dates, COLUMN_DATE));
    return give_type(fit, "categories", &choices->categories, COLUMN_CATEGORY);
}
