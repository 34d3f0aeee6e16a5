/* How a model turns the columns of a table into its features. */
#pragma once

#include "server/tables/table.h"

enum { RECIPE_MOST_CATEGORIES = 10000, RECIPE_MOST_FEATURES = 200000 };

struct recipe_column {
    const char *name;
    enum column_type type;
    struct list categories;
    double fill, offset, spread, min, max; /* NAN where they have no part */
    struct conventions conventions;
    const char *unit;
    bool words_are_empty;

    struct dictionary known; /* the categories as words, after preparation_check() */
};

struct recipe {
    const char *target;
    struct list columns, missing;

    struct dictionary names; /* the columns' as words, after preparation_check() */
};

/* What a model remembers of the form of its training data. */
struct preparation {
    struct list features;
    struct recipe recipe;
    bool has_recipe;
    bool zero_based;
};

extern const struct schema preparation_schema;

static inline struct recipe_column *recipe_column(const struct recipe *recipe, int k)
{
    return (struct recipe_column *)recipe->columns.items + k;
}

static inline int recipe_column_width(const struct recipe_column *column)
{
    return column->type == COLUMN_CATEGORY ? column->categories.count : 1;
}

/* A column with a name and a type, and nothing else. */
struct recipe_column recipe_column_create(const char *name, enum column_type type);

size_t recipe_width(const struct recipe *recipe);

enum error_code recipe_name_features(const struct recipe *recipe, struct arena *arena,
                                     struct list *features);

/* Checks one that was read, against the width of its model, and makes it ready for use. */
enum error_code preparation_check(struct preparation *preparation, int width, struct arena *arena,
                                  struct error *error);
