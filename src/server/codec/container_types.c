/* The field types that hold other fields. */
#include "server/codec/describe.h"
#include "server/codec/fields.h"

static enum error_code read_object(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    return schema_read(field->schema, json, reader, member);
}

static void write_object(const struct field *field, const void *member, struct writer *writer)
{
    schema_write(field->schema, member, writer);
}

static void initialise_object(const struct field *field, void *member)
{
    schema_initialise(field->schema, member);
}

const struct field_type type_object = {.read = read_object,
                                       .write = write_object,
                                       .describe = describe_object,
                                       .initialise = initialise_object};

static size_t item_size(const struct field *field)
{
    return field->item->size ? field->item->size : field->schema->size;
}

static enum error_code read_list(const struct field *field, const struct json *json,
                                 const struct reader *reader, void *member)
{
    if (json_kind(json) != JSON_ARRAY)
        return reader_refuse(reader, "is %s, not the list that belongs here. %s",
                             json_kind_name(json), field->doc ? field->doc : "");
    struct list *list = member;
    list->count = json_count(json);
    list->items = arena_zeroed(reader->arena, list->count, item_size(field));
    TRY(arena_status(reader->arena));
    int index = 0;
    for (const struct json *item = json_first(json); item; item = json_next(item), index++) {
        const struct reader place = reader_at_index(reader, index);
        TRY(field->item->read(field, item, &place, (char *)list->items + index * item_size(field)));
    }
    return ERR_NONE;
}

static void write_list(const struct field *field, const void *member, struct writer *writer)
{
    const struct list *list = member;
    write_open(writer, '[');
    for (int index = 0; index < list->count; index++)
        field->item->write(field, (const char *)list->items + index * item_size(field), writer);
    write_close(writer, ']');
}

static void describe_list(const struct field *field, struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "array");
    write_open(write_key(describer->writer, "items"), '{');
    field->item->describe(field, describer);
    write_close(describer->writer, '}');
}

static bool list_is_blank(const void *member)
{
    return ((const struct list *)member)->count == 0;
}

const struct field_type type_list = {.size = sizeof(struct list),
                                     .read = read_list,
                                     .write = write_list,
                                     .describe = describe_list,
                                     .is_blank = list_is_blank};
