#include "server/tables/identifiers.h"

#include <stdlib.h>
#include <strings.h>

/* Among fewer rows, values differ by chance. */
enum { TELLING_WORDS = 10, TELLING_NUMBERS = 20 };

static const double NEARLY_ALL = 0.9;

static bool is_among(struct text word, const char *const *words)
{
    for (; *words; words++)
        if (strlen(*words) == word.size && strncasecmp(*words, word.data, word.size) == 0)
            return true;
    return false;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* It starts after anything but a letter, or at a capital that follows a small letter. */
static struct text last_word(struct text name)
{
    const char *end = name.data + name.size;
    while (end > name.data && (end[-1] == '.' || end[-1] == ':'))
        end--;
    const char *start = end;
    while (start > name.data && is_letter(start[-1]) &&
           (start == end || is_lower(*start) || !is_lower(start[-1])))
        start--;
    return (struct text){start, end - start};
}

bool column_is_named_as_identifier(const struct column *column)
{
    const struct text name = text_of(column->name);
    return column->unnamed || name.data[name.size - 1] == '#' ||
           is_among(name, CHOICES("index", "idx", "row", "rowid", "userid", "Unnamed: 0")) ||
           is_among((struct text){name.data, strcspn(name.data, " _-")}, CHOICES("id")) ||
           is_among(last_word(name), CHOICES("id", "uuid", "guid", "key", "no", "nr", "number",
                                             "code", "ref", "serial"));
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static enum error_code count_distinct(const struct reading *reading, const struct survey *survey,
                                      int *distinct)
{
    struct arena arena = arena_child(reading->scratch);
    double *sorted = ARENA_NEW(&arena, double, survey->found);
    if (!sorted)
        return ERR_MEMORY;
    for (int i = 0, count = 0; i < reading->table->rows; i++)
        if (!isnan(survey->values[i]))
            sorted[count++] = survey->values[i];
    qsort(sorted, survey->found, sizeof *sorted, compare_numbers);
    *distinct = 1;
    for (int k = 1; k < survey->found; k++)
        *distinct += sorted[k] != sorted[k - 1];
    arena_free(&arena);
    return ERR_NONE;
}

enum error_code suspect_numbers(const struct reading *reading, const struct survey *survey,
                                enum suspicion *suspicion)
{
    *suspicion = SUSPECT_NOT;
    double low = INFINITY, high = -INFINITY;
    bool rising = true;
    for (int i = 0; i < reading->table->rows; i++) {
        const double value = survey->values[i];
        if (isnan(value))
            continue;
        if (value < 0 || value != floor(value))
            return ERR_NONE;
        rising &= value > high;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    const int count = survey->found;
    const bool named = column_is_named_as_identifier(&reading->table->columns[survey->column]);
    const bool many = count >= TELLING_NUMBERS, roomy = high - low + 1 >= NEARLY_ALL * count;
    const bool counts_rows = many && roomy && NEARLY_ALL * (high - low + 1) <= count;
    if (survey->unit || !(named || counts_rows || (many && rising)))
        return ERR_NONE;
    int distinct = rising ? count : 0;
    if (!rising && roomy)
        TRY(count_distinct(reading, survey, &distinct));
    if (distinct >= NEARLY_ALL * count && (named || (counts_rows && survey->column == 0)))
        *suspicion = SUSPECT_SURELY;
    else if (named || distinct >= NEARLY_ALL * count)
        *suspicion = SUSPECT_PERHAPS;
    return ERR_NONE;
}

enum suspicion suspect_words(const struct column *column, const struct categories *categories)
{
    const int filled = categories->filled;
    if (filled < 2 || categories->names.count < NEARLY_ALL * filled)
        return SUSPECT_NOT;
    if (filled >= TELLING_WORDS || column_is_named_as_identifier(column))
        return SUSPECT_SURELY;
    return filled > 2 ? SUSPECT_PERHAPS : SUSPECT_NOT;
}
