#include "server/tables/options.h"

#include "server/codec/decimal.h"
#include "server/codec/describe.h"

#include <string.h>

const char *const DELIMITER_NAMES[] = {
    [BY_COMMA] = "comma", [BY_SEMICOLON] = "semicolon", [BY_TAB] = "tab",
    [BY_PIPE] = "pipe",   [BY_SPACE] = "space",         NULL};

static enum error_code split(struct text text, const struct reader *reader, struct list *list)
{
    char *rest = text_keep(text, reader->arena);
    size_t most = 1;
    for (size_t k = 0; k < text.size; k++)
        most += text.data[k] == ',';
    const char **words = list->items = ARENA_NEW(reader->arena, const char *, most);
    TRY(arena_status(reader->arena));
    while (rest) {
        const char *word = strsep(&rest, reader->from_text ? "," : "");
        if (*word)
            words[list->count++] = word;
    }
    return ERR_NONE;
}

/* As in "missing": [-999]. */
static enum error_code spell(struct numbers numbers, const struct reader *reader, struct list *list)
{
    list->count = numbers.rows * numbers.cols;
    const char **words = list->items = ARENA_NEW(reader->arena, const char *, list->count);
    for (int k = 0; words && k < list->count; k++) {
        char digits[DECIMAL_MAX_LENGTH];
        const struct text text = {digits, number_print(digits, numbers.values[k]) - digits};
        words[k] = text_keep(text, reader->arena);
    }
    return arena_status(reader->arena);
}

static enum error_code read_words(const struct field *field, const struct json *json,
                                  const struct reader *reader, void *member)
{
    if (json_kind(json) == JSON_STRING)
        return split(json_text(json), reader, member);
    if (json_kind(json) == JSON_NUMBERS || json_kind(json) == JSON_NUMBER)
        return spell(json_numbers(json), reader, member);
    return type_list.read(field, json, reader, member);
}

static void write_words(const struct field *field, const void *member, struct writer *writer)
{
    type_list.write(field, member, writer);
}

static void describe_words(const struct field *field, struct describer *describer)
{
    type_list.describe(field, describer);
}

static bool words_are_blank(const void *member)
{
    return type_list.is_blank(member);
}

const struct field_type type_words = {.size = sizeof(struct list),
                                      .read = read_words,
                                      .write = write_words,
                                      .describe = describe_words,
                                      .is_blank = words_are_blank};

static enum error_code read_weights(const struct field *field, const struct json *json,
                                    const struct reader *reader, void *member)
{
    struct weights *weights = member;
    return json_kind(json) == JSON_STRING ? type_string.read(field, json, reader, &weights->column)
                                          : type_vector.read(field, json, reader, &weights->vector);
}

static void describe_weights(const struct field *field, struct describer *describer)
{
    (void)field;
    describe_either(&type_string, &type_vector, describer);
}

const struct field_type type_weights = {
    .size = sizeof(struct weights), .read = read_weights, .describe = describe_weights};

static const struct field convention_fields[] = {
    FIELD_CHOICE("decimal", struct conventions, of[COLUMN_NUMBER].value,
                 .choices = CHOICES("point", "comma"),
                 GIVEN(struct conventions, of[COLUMN_NUMBER].known),
                 .doc = "Whether numbers in text are written 1,234.5 or 1.234,5."),
    FIELD_CHOICE("date_order", struct conventions, of[COLUMN_DATE].value,
                 .choices = CHOICES("day_first", "month_first"),
                 GIVEN(struct conventions, of[COLUMN_DATE].known),
                 .doc = "Whether 03/04/2021 is in April or in March."),
    {0},
};

const struct schema conventions_schema = {.size = sizeof(struct conventions),
                                          .fields = convention_fields};

static const struct field dialect_fields[] = {
    FIELDS_OF(struct dialect, conventions, .schema = &conventions_schema),
    FIELD_WORDS("missing", struct dialect, missing, .doc = "More words that mean an empty cell."),
    FIELD_CHOICE("delimiter", struct dialect, delimiter.value, .choices = DELIMITER_NAMES,
                 GIVEN(struct dialect, delimiter.known),
                 .doc = "Of a CSV. The default is the one that gives even rows."),
    FIELD_INTEGER("header", struct dialect, header, .range = AT_LEAST(0),
                  GIVEN(struct dialect, has_header),
                  .doc = "The line of a CSV that names its columns, from 1, or 0 if none does."),
    FIELD_BOOL("zero_based", struct dialect, zero_based, GIVEN(struct dialect, has_zero_based),
               .doc = "Whether a LIBSVM file counts its features from 0."),
    {0},
};

const struct schema dialect_schema = {.size = sizeof(struct dialect), .fields = dialect_fields};

static const struct field choice_fields[] = {
    FIELD_STRING("target", struct column_choices, target, .doc = "The column of a table to learn."),
    FIELD_WORDS("ignore", struct column_choices, ignore, .doc = "Columns to leave out."),
    FIELD_WORDS("numbers", struct column_choices, numbers,
                .doc = "Columns to read as numbers, in which any word counts as empty."),
    FIELD_WORDS("dates", struct column_choices, dates,
                .doc = "Columns to read as dates, in which any other word counts as empty."),
    FIELD_WORDS("categories", struct column_choices, categories,
                .doc = "Columns to read as categories, whatever they look like."),
    FIELD_BOOL("scale", struct column_choices, scale, GIVEN(struct column_choices, has_scale),
               .doc = "Standardise the numbers, here and wherever the model is applied. The "
                      "default is true for a table and false for a matrix."),
    {0},
};

const struct schema column_choices_schema = {.size = sizeof(struct column_choices),
                                             .fields = choice_fields};
