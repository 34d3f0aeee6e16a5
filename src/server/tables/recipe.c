#include "server/tables/recipe.h"

#include <stdio.h>

static const struct field column_fields[] = {
    FIELD_STRING("name", struct recipe_column, name, .required = true),
    FIELD_CHOICE("type", struct recipe_column, type, .required = true,
                 .choices = CHOICES("number", "date", "boolean", "category"),
                 .doc = "A date is a number of days since 1970, and a boolean 0 or 1."),
    FIELD_LIST("categories", struct recipe_column, categories, .item = &type_string,
               .doc = "Each has a feature that is 1 for it and otherwise 0."),
    FIELD_NUMBER("fill", struct recipe_column, fill, .initial = NAN,
                 .doc = "The value of an empty cell."),
    FIELD_NUMBER("offset", struct recipe_column, offset, .initial = NAN,
                 .doc = "With spread: the feature is (x - offset) / spread."),
    FIELD_NUMBER("spread", struct recipe_column, spread, .initial = NAN, .range = POSITIVE,
                 .doc = "See offset."),
    FIELD_NUMBER("min", struct recipe_column, min, .initial = NAN, .doc = "In training."),
    FIELD_NUMBER("max", struct recipe_column, max, .initial = NAN, .doc = "In training."),
    FIELDS_OF(struct recipe_column, conventions, .schema = &conventions_schema),
    FIELD_STRING("unit", struct recipe_column, unit, .doc = "A currency, or %."),
    FIELD_FLAG("words_are_empty", struct recipe_column, words_are_empty,
               .doc = "Whether a cell that is not of the type counts as empty."),
    {0},
};

static const struct schema column_schema = {
    .name = "RecipeColumn", .size = sizeof(struct recipe_column), .fields = column_fields};

static const struct field recipe_fields[] = {
    FIELD_STRING("target", struct recipe, target, .doc = "The column that was learned."),
    FIELD_LIST("columns", struct recipe, columns, .item = &type_object, .schema = &column_schema,
               .required = true, .doc = "Those that make the features, in their order."),
    FIELD_WORDS("missing", struct recipe, missing, .doc = "More words that mean an empty cell."),
    {0},
};

static const struct schema recipe_schema = {
    .name = "Recipe", .size = sizeof(struct recipe), .fields = recipe_fields};

static const struct field preparation_fields[] = {
    FIELD_LIST("features", struct preparation, features, .item = &type_string,
               .doc = "From a table: the name of each prepared column."),
    FIELD_OBJECT("recipe", struct preparation, recipe, .schema = &recipe_schema,
                 GIVEN(struct preparation, has_recipe),
                 .doc = "From a table: how its columns become the features."),
    FIELD_FLAG("zero_based", struct preparation, zero_based,
               .doc = "From a LIBSVM file that counted its features from 0."),
    {0},
};

const struct schema preparation_schema = {.size = sizeof(struct preparation),
                                          .fields = preparation_fields};

struct recipe_column recipe_column_create(const char *name, enum column_type type)
{
    struct recipe_column column = {0};
    schema_initialise(&column_schema, &column);
    column.name = name;
    column.type = type;
    return column;
}

size_t recipe_width(const struct recipe *recipe)
{
    size_t width = 0;
    for (int k = 0; k < recipe->columns.count; k++)
        width += recipe_column_width(recipe_column(recipe, k));
    return width;
}

static const char *category_of(const struct recipe_column *column, int k)
{
    return ((const char *const *)column->categories.items)[k];
}

enum error_code recipe_name_features(const struct recipe *recipe, struct arena *arena,
                                     struct list *features)
{
    const char **names = ARENA_NEW(arena, const char *, recipe_width(recipe));
    TRY(arena_status(arena));
    *features = (struct list){0, names};
    for (int c = 0; c < recipe->columns.count; c++) {
        const struct recipe_column *column = recipe_column(recipe, c);
        if (column->type != COLUMN_CATEGORY)
            names[features->count++] = column->name;
        for (int k = 0; k < column->categories.count; k++) {
            const size_t size = strlen(column->name) + strlen(category_of(column, k)) + sizeof "=";
            char *name = ARENA_NEW(arena, char, size);
            TRY(arena_status(arena));
            (void)snprintf(name, size, "%s=%s", column->name, category_of(column, k));
            names[features->count++] = name;
        }
    }
    return ERR_NONE;
}

static enum error_code refuse_column(int c, const char *fault, struct error *error)
{
    char pointer[48];
    (void)snprintf(pointer, sizeof pointer, "/model/recipe/columns/%d", c);
    return error_invalid(error, pointer,
                         "recipe.columns[%d] %s. Send the model as it was returned.", c, fault);
}

static const char *fault_of(const struct recipe_column *column)
{
    if (strlen(column->name) > TABLE_LONGEST_NAME)
        return "has a name longer than any column's";
    if ((column->type == COLUMN_CATEGORY) != (column->categories.count > 0))
        return "must have categories just if its type is category";
    if ((column->type == COLUMN_CATEGORY) != (isnan(column->fill) != 0))
        return "must have a fill unless its type is category";
    if (isnan(column->offset) != isnan(column->spread) ||
        (column->type == COLUMN_CATEGORY && !isnan(column->offset)))
        return "must have both offset and spread, or neither, and a category has neither";
    if (isnan(column->min) != isnan(column->max) || column->min > column->max)
        return "must have a min that is at most its max, or neither";
    return NULL;
}

static enum error_code check_columns(struct recipe *recipe, struct arena *arena,
                                     struct error *error)
{
    struct dictionary spellings = {0};
    for (int c = 0, number = 0; c < recipe->columns.count; c++) {
        struct recipe_column *column = recipe_column(recipe, c);
        if (fault_of(column))
            return refuse_column(c, fault_of(column), error);
        TRY(dictionary_add(&spellings, text_of(column->name), arena, &number));
        if (number != c)
            return refuse_column(c, "has the name of an earlier one", error);
        TRY(dictionary_add_word(&recipe->names, text_of(column->name), arena, &number));
        for (int k = 0; k < column->categories.count; k++) {
            TRY(dictionary_add_word(&column->known, text_of(category_of(column, k)), arena,
                                    &number));
            if (number != k)
                return refuse_column(c, "has a category twice", error);
        }
    }
    return ERR_NONE;
}

static bool names_agree(const struct recipe *recipe, const char *const *features)
{
    for (int c = 0; c < recipe->columns.count; c++) {
        const struct recipe_column *column = recipe_column(recipe, c);
        const size_t size = strlen(column->name);
        if (column->type != COLUMN_CATEGORY && strcmp(*features++, column->name) != 0)
            return false;
        for (int k = 0; k < column->categories.count; k++, features++)
            if (strncmp(*features, column->name, size) != 0 || (*features)[size] != '=' ||
                strcmp(*features + size + 1, category_of(column, k)) != 0)
                return false;
    }
    return true;
}

enum error_code preparation_check(struct preparation *preparation, int width, struct arena *arena,
                                  struct error *error)
{
    struct recipe *recipe = &preparation->recipe;
    const struct list *features = &preparation->features;
    if (!preparation->has_recipe && features->count == 0)
        return ERR_NONE;
    if (recipe_width(recipe) != (size_t)width || recipe->columns.count > TABLE_MOST_COLUMNS)
        return error_invalid(error, "/model/recipe",
                             "recipe makes %zu features, but the model has %d. Send the model as "
                             "it was returned.",
                             recipe_width(recipe), width);
    TRY(check_columns(recipe, arena, error));
    if (features->count > 0 && (features->count != width || !names_agree(recipe, features->items)))
        return error_invalid(error, "/model/features",
                             "features are not those that recipe makes. Send the model as it was "
                             "returned.");
    return ERR_NONE;
}
