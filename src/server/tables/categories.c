#include "server/tables/categories.h"

#include <stdlib.h>

enum { SPELLINGS_PER_CATEGORY = 4 };

struct category {
    const char *word; /* folded */
    const struct dictionary_entry *spelling;
    int number; /* among the words */
};

/* Cells are counted by their exact text, so that only the distinct ones need folding. */
static enum error_code count_spellings(const struct reading *reading, int column, int most,
                                       struct arena *arena, double *values,
                                       struct dictionary *spellings)
{
    const char *at = reading->table->columns[column].cells;
    for (int i = 0, number = 0; i < reading->table->rows && spellings->count <= most; i++) {
        TRY(dictionary_add(spellings, cell_untagged(cell_next(&at)), arena, &number));
        spellings->entries[number].value++;
        values[i] = number;
    }
    return ERR_NONE;
}

/* Sets the word of each spelling, or NOT_FOUND, and the commonest spelling of each word. */
static enum error_code group(const struct reading *reading, bool literally,
                             const struct dictionary *spellings, struct arena *arena, int *word_of,
                             struct category *categories, struct categories *found)
{
    struct dictionary words = {0};
    for (int s = 0; s < spellings->count; s++) {
        const struct dictionary_entry *spelling = &spellings->entries[s];
        bool missing = false;
        TRY(reading_is_missing(reading, spelling->key, &missing));
        word_of[s] = NOT_FOUND;
        if (missing || (!literally && cell_is_void(spelling->key)))
            continue;
        TRY(dictionary_add_word(&words, spelling->key, arena, &word_of[s]));
        struct category *category = &categories[word_of[s]];
        if (!category->spelling || spelling->value > category->spelling->value)
            *category = (struct category){words.entries[word_of[s]].key.data, spelling, word_of[s]};
        found->filled += spelling->value;
    }
    found->names.count = words.count;
    return ERR_NONE;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(((const struct category *)left)->word, ((const struct category *)right)->word);
}

static enum error_code find(const struct reading *reading, int column, bool literally, int most,
                            struct arena *arena, double *values, struct categories *found)
{
    struct dictionary spellings = {0};
    TRY(count_spellings(reading, column, SPELLINGS_PER_CATEGORY * most, arena, values, &spellings));
    int *word_of = ARENA_NEW(arena, int, spellings.count);
    int *place_of = ARENA_NEW(arena, int, spellings.count);
    struct category *categories = ARENA_ZEROED(arena, struct category, spellings.count);
    TRY(arena_status(arena));
    TRY(group(reading, literally, &spellings, arena, word_of, categories, found));
    const int count = found->names.count;
    if (count > most || spellings.count > SPELLINGS_PER_CATEGORY * most) {
        *found = (struct categories){.too_many = true};
        return ERR_NONE;
    }
    qsort(categories, count, sizeof *categories, compare_words);
    const char **names = found->names.items = ARENA_NEW(reading->scratch, const char *, count);
    TRY(arena_status(reading->scratch));
    found->merged = found->filled;
    for (int k = 0; k < count; k++) {
        names[k] = text_keep(categories[k].spelling->key, reading->scratch);
        found->merged -= categories[k].spelling->value;
        place_of[categories[k].number] = k;
    }
    for (int i = 0; i < reading->table->rows; i++) {
        const int word = word_of[(int)values[i]];
        values[i] = word == NOT_FOUND ? NAN : (double)place_of[word];
    }
    return arena_status(reading->scratch);
}

enum error_code categories_find(const struct reading *reading, int column, bool literally, int most,
                                double *values, struct categories *found)
{
    struct arena arena = arena_child(reading->scratch);
    *found = (struct categories){0};
    const enum error_code code = find(reading, column, literally, most, &arena, values, found);
    arena_free(&arena);
    return code;
}

enum error_code categories_keep(const struct reading *reading, struct categories *categories,
                                struct column_report *report)
{
    struct list *names = &categories->names;
    const char **kept = ARENA_COPY(reading->arena, const char *, names->items, names->count);
    for (int k = 0; kept && k < names->count; k++)
        kept[k] = text_keep(text_of(kept[k]), reading->arena);
    names->items = kept;
    report->type = COLUMN_CATEGORY;
    report->empty += reading->table->rows - categories->filled;
    report->distinct = names->count;
    report->has_distinct = true;
    report->merged = categories->merged;
    report->has_merged = categories->merged > 0;
    return arena_status(reading->arena);
}
