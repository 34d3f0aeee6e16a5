#include "server/codec/describe.h"

#include <math.h>
#include <stdio.h>

static size_t named_count(const struct describer *describer)
{
    return describer->named.size / sizeof(void *);
}

static const struct schema *named_at(const struct describer *describer, size_t index)
{
    return ((const struct schema *const *)describer->named.data)[index];
}

static void refer_to(const struct schema *schema, struct describer *describer)
{
    char target[100];
    (void)snprintf(target, sizeof target, "#/components/schemas/%s", schema->name);
    write_string(write_key(describer->writer, "$ref"), target);
    for (size_t k = 0; k < named_count(describer); k++)
        if (named_at(describer, k) == schema)
            return;
    buffer_append(&describer->named, &schema, sizeof(void *));
}

void describe_field(const struct field *field, struct describer *describer)
{
    field->type->describe(field, describer);
    if (field->doc)
        write_string(write_key(describer->writer, "description"), field->doc);
}

static void describe_properties(const struct schema *schema, struct describer *describer)
{
    for (const struct field *field = schema->fields; field->type; field++) {
        if (!field->name) {
            describe_properties(field->schema, describer);
            continue;
        }
        describer->reply_only = schema->reply_only;
        write_open(write_key(describer->writer, field->name), '{');
        describe_field(field, describer);
        write_close(describer->writer, '}');
    }
}

static void list_required(const struct schema *schema, struct writer *writer)
{
    for (const struct field *field = schema->fields; field->type; field++) {
        if (field->given)
            continue;
        if (!field->name)
            list_required(field->schema, writer);
        else if (field->required)
            write_string(writer, field->name);
    }
}

static void define(const struct schema *schema, struct describer *describer)
{
    struct writer *writer = describer->writer;
    if (schema->describe) {
        schema->describe(describer);
        return;
    }
    write_string(write_key(writer, "type"), "object");
    write_open(write_key(writer, "properties"), '{');
    describe_properties(schema, describer);
    write_close(writer, '}');
    write_open(write_key(writer, "required"), '[');
    list_required(schema, writer);
    write_close(writer, ']');
    if (!schema->reply_only)
        write_bool(write_key(writer, "additionalProperties"), false);
}

void describe_schema(const struct schema *schema, struct describer *describer)
{
    if (schema->name)
        refer_to(schema, describer);
    else
        define(schema, describer);
}

void describe_schema_value(const struct schema *schema, struct describer *describer)
{
    write_open(describer->writer, '{');
    describe_schema(schema, describer);
    write_close(describer->writer, '}');
}

void describe_string(const struct field *field, struct describer *describer)
{
    (void)field;
    write_string(write_key(describer->writer, "type"), "string");
}

void describe_object(const struct field *field, struct describer *describer)
{
    describe_schema(field->schema, describer);
}

void describe_range(const struct range *range, struct writer *writer)
{
    if (range && isfinite(range->low))
        write_number(write_key(writer, range->above_low ? "exclusiveMinimum" : "minimum"),
                     range->low);
    if (range && isfinite(range->high))
        write_number(write_key(writer, "maximum"), range->high);
}

bool describes_default(const struct field *field, const struct describer *describer)
{
    return !describer->reply_only && !field->required && !field->given && !field->item &&
           !isnan(field->initial);
}

void describe_type_value(const struct field_type *type, struct describer *describer)
{
    write_open(describer->writer, '{');
    type->describe(&(struct field){0}, describer);
    write_close(describer->writer, '}');
}

void describe_either(const struct field_type *first, const struct field_type *second,
                     struct describer *describer)
{
    write_open(write_key(describer->writer, "anyOf"), '[');
    describe_type_value(first, describer);
    describe_type_value(second, describer);
    write_close(describer->writer, ']');
}

void describe_named_schemas(struct describer *describer)
{
    struct writer *writer = describer->writer;
    write_open(writer, '{');
    for (size_t k = 0; k < named_count(describer); k++) {
        const struct schema *schema = named_at(describer, k);
        write_open(write_key(writer, schema->name), '{');
        if (schema->doc)
            write_string(write_key(writer, "description"), schema->doc);
        define(schema, describer);
        write_close(writer, '}');
    }
    write_close(writer, '}');
}
