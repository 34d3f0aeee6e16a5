#include "server/endpoints/entry_types.h"

#include "server/codec/describe.h"

#include <time.h>

static void write_time(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const time_t seconds = *(const int64_t *)member / 1000000;
    struct tm utc;
    char text[32];
    (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&seconds, &utc));
    write_string(writer, text);
}

static void describe_time(const struct field *field, struct describer *describer)
{
    describe_string(field, describer);
    write_string(write_key(describer->writer, "format"), "date-time");
}

static bool time_is_blank(const void *member)
{
    return *(const int64_t *)member == 0;
}

const struct field_type type_time = {.size = sizeof(int64_t),
                                     .write = write_time,
                                     .describe = describe_time,
                                     .is_blank = time_is_blank};

static void write_characters(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    write_string(writer, member);
}

const struct field_type type_characters = {.write = write_characters, .describe = describe_string};

static void write_count(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    write_number(writer, (double)*(const int64_t *)member);
}

static void describe_count(const struct field *field, struct describer *describer)
{
    (void)field;
    write_string(write_key(describer->writer, "type"), "integer");
}

const struct field_type type_count = {.write = write_count, .describe = describe_count};
