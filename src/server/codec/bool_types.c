/* The field types that hold true or false. */
#include "server/codec/describe.h"
#include "server/codec/fields.h"

#include <string.h>
#include <strings.h>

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
    if (describes_default(field, describer))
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
