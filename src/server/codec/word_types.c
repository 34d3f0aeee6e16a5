/* The field types that hold a string, or one of a list of words. */
#include "server/codec/describe.h"
#include "server/codec/fields.h"

#include <stdio.h>
#include <string.h>

static enum error_code read_string(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    (void)field;
    if (json_kind(json) != JSON_STRING)
        return reader_expected(reader, json, "a string");
    *(const char **)member = reader_keep_text(reader, json_text(json));
    return arena_status(reader->arena);
}

static void write_string_member(const struct field *field, const void *member,
                                struct writer *writer)
{
    (void)field;
    write_string(writer, *(const char *const *)member);
}

static bool string_is_blank(const void *member)
{
    return *(const char *const *)member == NULL;
}

const struct field_type type_string = {.size = sizeof(const char *),
                                       .read = read_string,
                                       .write = write_string_member,
                                       .describe = describe_string,
                                       .is_blank = string_is_blank};

/* alternative is what else the field takes, in words, or "". */
static enum error_code match_choice(const struct field *field, const struct json *json,
                                    const char *alternative, const struct reader *reader,
                                    int *index)
{
    const char *const *choices = field->choices;
    for (*index = 0; json_kind(json) == JSON_STRING && choices[*index]; ++*index)
        if (text_equals(json_text(json), choices[*index]))
            return ERR_NONE;
    char expected[300];
    (void)snprintf(expected, sizeof expected, "%s", alternative);
    for (int k = 0; choices[k]; k++) {
        const size_t used = strlen(expected);
        const char *separator = choices[k + 1] ? ", " : " or ";
        (void)snprintf(expected + used, sizeof expected - used, "%s\"%s\"", used ? separator : "",
                       choices[k]);
    }
    return reader_expected(reader, json, expected);
}

static enum error_code read_choice(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    return match_choice(field, json, "", reader, member);
}

static void write_choice(const struct field *field, const void *member, struct writer *writer)
{
    write_string(writer, field->choices[*(const int *)member]);
}

static void describe_words(const struct field *field, struct describer *describer)
{
    describe_string(field, describer);
    write_open(write_key(describer->writer, "enum"), '[');
    for (const char *const *choice = field->choices; *choice; choice++)
        write_string(describer->writer, *choice);
    write_close(describer->writer, ']');
}

static void describe_default_word(const struct field *field, struct describer *describer)
{
    if (describes_default(field, describer))
        write_string(write_key(describer->writer, "default"), field->choices[(int)field->initial]);
}

static void describe_choice(const struct field *field, struct describer *describer)
{
    describe_words(field, describer);
    describe_default_word(field, describer);
}

static void initialise_choice(const struct field *field, void *member)
{
    type_integer.initialise(field, member);
}

const struct field_type type_choice = {.size = sizeof(int),
                                       .read = read_choice,
                                       .write = write_choice,
                                       .describe = describe_choice,
                                       .initialise = initialise_choice};

static enum error_code read_number_or_keyword(const struct field *field, const struct json *json,
                                              const struct reader *reader, void *member)
{
    struct number_or_keyword *value = member;
    value->keyword = NO_KEYWORD;
    if (reader_find_number(reader, json, &value->number))
        return type_number.read(field, json, reader, &value->number);
    return match_choice(field, json, "a number", reader, &value->keyword);
}

static void write_number_or_keyword(const struct field *field, const void *member,
                                    struct writer *writer)
{
    const struct number_or_keyword *value = member;
    if (value->keyword == NO_KEYWORD)
        write_number(writer, value->number);
    else
        write_choice(field, &value->keyword, writer);
}

static void describe_number_or_keyword(const struct field *field, struct describer *describer)
{
    struct writer *writer = describer->writer;
    write_open(write_key(writer, "anyOf"), '[');
    write_open(writer, '{');
    write_string(write_key(writer, "type"), "number");
    describe_range(field->range, writer);
    write_close(writer, '}');
    write_open(writer, '{');
    describe_words(field, describer);
    write_close(writer, '}');
    write_close(writer, ']');
    describe_default_word(field, describer);
}

const struct field_type type_number_or_keyword = {.size = sizeof(struct number_or_keyword),
                                                  .read = read_number_or_keyword,
                                                  .write = write_number_or_keyword,
                                                  .describe = describe_number_or_keyword};

static enum error_code read_constant(const struct field *field, const struct json *json,
                                     const struct reader *reader, void *member)
{
    (void)member;
    return read_choice(field, json, reader, &(int){0});
}

static void write_constant(const struct field *field, const void *member, struct writer *writer)
{
    (void)member;
    write_string(writer, field->choices[0]);
}

const struct field_type type_constant = {
    .read = read_constant, .write = write_constant, .describe = describe_words, .identifies = true};
