/* The field types that hold one number. */
#include "server/codec/describe.h"
#include "server/codec/fields.h"

#include <limits.h>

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

static enum error_code read_number(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    double *value = member;
    if (!reader_find_number(reader, json, value))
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

static void describe_numeric(const struct field *field, const char *type,
                             struct describer *describer)
{
    write_raw(write_key(describer->writer, "type"), type);
    describe_range(field->range, describer->writer);
    if (describes_default(field, describer))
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
