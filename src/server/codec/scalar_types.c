/* The field types that hold one number, flag or word. */
#include "server/codec/decimal.h"
#include "server/codec/describe.h"
#include "server/codec/fields.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static enum error_code check_range(const struct range *range, double value,
                                   const struct reader *reader)
{
    if (!range)
        return ERR_NONE;
    if (range->above_low ? value <= range->low : value < range->low)
        return reader_refuse(reader, "is %.15g, but must be %s %.15g.", value,
                             range->above_low ? "above" : "at least", range->low);
    if (value > range->high)
        return reader_refuse(reader, "is %.15g, but must be at most %.15g.", value, range->high);
    return ERR_NONE;
}

static bool scan_whole_text(const struct json *json, double *value)
{
    const struct text text = json_text(json);
    return decimal_parse(text.data, text.data + text.size, value) == text.data + text.size;
}

static enum error_code read_number(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    double *value = member;
    if (json_kind(json) == JSON_NUMBER)
        *value = json_number(json);
    else if (!reader->from_text || json_kind(json) != JSON_STRING || !scan_whole_text(json, value))
        return reader_expected(reader, json, "a number");
    if (!isfinite(*value))
        return reader_refuse(reader, "is not finite. Send a finite number.");
    return check_range(field->range, *value, reader);
}

static void write_number_member(const struct field *field, const void *member,
                                struct writer *writer)
{
    (void)field;
    write_number(writer, *(const double *)member);
}

static void describe_range(const struct range *range, struct writer *writer)
{
    if (range && isfinite(range->low))
        write_number(write_key(writer, range->above_low ? "exclusiveMinimum" : "minimum"),
                     range->low);
    if (range && isfinite(range->high))
        write_number(write_key(writer, "maximum"), range->high);
}

static bool has_default(const struct field *field, const struct describer *describer)
{
    return !describer->reply_only && !field->required && !field->given && !field->item &&
           !isnan(field->initial);
}

static void describe_numeric(const struct field *field, const char *type,
                             struct describer *describer)
{
    write_raw(write_key(describer->writer, "type"), type);
    describe_range(field->range, describer->writer);
    if (has_default(field, describer))
        write_number(write_key(describer->writer, "default"), field->initial);
}

static void describe_number(const struct field *field, struct describer *describer)
{
    describe_numeric(field, describer->reply_only ? "[\"number\",\"null\"]" : "\"number\"",
                     describer);
}

static void initialise_number(const struct field *field, void *member)
{
    *(double *)member = field->initial;
}

static bool number_is_blank(const void *member)
{
    return isnan(*(const double *)member);
}

const struct field_type type_number = {.size = sizeof(double),
                                       .read = read_number,
                                       .write = write_number_member,
                                       .describe = describe_number,
                                       .initialise = initialise_number,
                                       .is_blank = number_is_blank};

static enum error_code read_integer(const struct field *field, const struct json *json,
                                    const struct reader *reader, void *member)
{
    double value = 0;
    TRY(read_number(field, json, reader, &value));
    if (value != floor(value))
        return reader_refuse(reader, "is %.15g, but must be a whole number.", value);
    TRY(check_range(BETWEEN(-INT_MAX, INT_MAX), value, reader));
    *(int *)member = (int)value;
    return ERR_NONE;
}

static void write_integer(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    write_number(writer, *(const int *)member);
}

static void describe_integer(const struct field *field, struct describer *describer)
{
    describe_numeric(field, "\"integer\"", describer);
}

static void initialise_integer(const struct field *field, void *member)
{
    *(int *)member = isnan(field->initial) ? 0 : (int)field->initial;
}

const struct field_type type_integer = {.size = sizeof(int),
                                        .read = read_integer,
                                        .write = write_integer,
                                        .describe = describe_integer,
                                        .initialise = initialise_integer};

static enum error_code read_bool(const struct field *field, const struct json *json,
                                 const struct reader *reader, void *member)
{
    (void)field;
    const bool spelled = reader->from_text && json_kind(json) == JSON_STRING;
    const char *word = spelled ? json_text(json).data : "";
    const bool truth = strcasecmp(word, "true") == 0 || strcmp(word, "1") == 0;
    if (json_kind(json) != JSON_BOOL && !truth && strcasecmp(word, "false") != 0 &&
        strcmp(word, "0") != 0)
        return reader_expected(reader, json, "true or false");
    *(bool *)member = truth || json_bool(json);
    return ERR_NONE;
}

static void write_bool_member(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    write_bool(writer, *(const bool *)member);
}

static void describe_bool(const struct field *field, struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "boolean");
    if (has_default(field, describer))
        write_bool(write_key(describer->writer, "default"), field->initial > 0);
}

static void initialise_bool(const struct field *field, void *member)
{
    *(bool *)member = field->initial > 0;
}

const struct field_type type_bool = {.size = sizeof(bool),
                                     .read = read_bool,
                                     .write = write_bool_member,
                                     .describe = describe_bool,
                                     .initialise = initialise_bool};

static bool flag_is_blank(const void *member)
{
    return !*(const bool *)member;
}

const struct field_type type_flag = {.size = sizeof(bool),
                                     .read = read_bool,
                                     .write = write_bool_member,
                                     .describe = describe_bool,
                                     .is_blank = flag_is_blank};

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

static void describe_string(const struct field *field, struct describer *describer)
{
    (void)field;
    write_string(write_key(describer->writer, "type"), "string");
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
    if (has_default(field, describer))
        write_string(write_key(describer->writer, "default"), field->choices[(int)field->initial]);
}

static void describe_choice(const struct field *field, struct describer *describer)
{
    describe_words(field, describer);
    describe_default_word(field, describer);
}

const struct field_type type_choice = {.size = sizeof(int),
                                       .read = read_choice,
                                       .write = write_choice,
                                       .describe = describe_choice,
                                       .initialise = initialise_integer};

static enum error_code read_number_or_keyword(const struct field *field, const struct json *json,
                                              const struct reader *reader, void *member)
{
    struct number_or_keyword *value = member;
    value->keyword = NO_KEYWORD;
    if (json_kind(json) == JSON_NUMBER || (reader->from_text && json_kind(json) == JSON_STRING &&
                                           scan_whole_text(json, &value->number)))
        return read_number(field, json, reader, &value->number);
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

static enum error_code read_version(const struct field *field, const struct json *json,
                                    const struct reader *reader, void *member)
{
    (void)member;
    int version = 0;
    TRY(read_integer(&(struct field){.range = AT_LEAST(1)}, json, reader, &version));
    if (version > field->initial)
        return reader_refuse(reader, "is %d, but this release reads up to %.0f. Upgrade convexd.",
                             version, field->initial);
    return ERR_NONE;
}

static void write_version(const struct field *field, const void *member, struct writer *writer)
{
    (void)member;
    write_number(writer, field->initial);
}

static void describe_version(const struct field *field, struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "integer");
    describe_range(BETWEEN(1, field->initial), describer->writer);
}

const struct field_type type_version = {
    .read = read_version, .write = write_version, .describe = describe_version, .identifies = true};
