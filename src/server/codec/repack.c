#include "server/codec/repack.h"

#include "server/codec/fields.h"
#include "server/codec/packed.h"

#include <string.h>

static const struct field UNKNOWN = {0};

static enum error_code copy_value(const struct field *field, const struct json *json,
                                  const struct reader *reader, struct writer *writer);

static enum error_code copy_members(const struct schema *schema, const struct json *object,
                                    const struct reader *reader, struct writer *writer)
{
    write_open(writer, '{');
    for (const struct json *member = json_first(object); member; member = json_next(member)) {
        const struct field *field = schema ? schema_field(schema, json_key(member)) : NULL;
        TRY(copy_value(field ? field : &UNKNOWN, member, reader,
                       write_key(writer, json_key(member))));
    }
    write_close(writer, '}');
    return ERR_NONE;
}

static enum error_code copy_items(const struct field *field, const struct json *array,
                                  const struct reader *reader, struct writer *writer)
{
    const struct field each = {.type = field->item, .schema = field->schema};
    write_open(writer, '[');
    for (const struct json *item = json_first(array); item; item = json_next(item))
        TRY(copy_value(&each, item, reader, writer));
    write_close(writer, ']');
    return ERR_NONE;
}

static void copy_numbers(struct numbers numbers, bool packs, struct writer *writer)
{
    const int shape[] = {numbers.rank == 2 ? numbers.rows : numbers.cols, numbers.cols};
    if (packs) {
        packed_write(writer, DTYPE_FLOAT64, numbers.values, shape, numbers.rank);
    } else if (numbers.rank == 1) {
        write_numbers(writer, numbers.values, numbers.cols);
    } else {
        write_open(writer, '[');
        for (size_t i = 0; i < (size_t)numbers.rows; i++)
            write_numbers(writer, numbers.values + i * numbers.cols, numbers.cols);
        write_close(writer, ']');
    }
}

static enum error_code read_and_write(const struct field *field, const struct json *json,
                                      const struct reader *reader, struct writer *writer)
{
    void *member = arena_zeroed(reader->arena, 1, field->type->size);
    TRY(arena_status(reader->arena));
    TRY(field->type->read(field, json, reader, member));
    field->type->write(field, member, writer);
    return ERR_NONE;
}

static enum error_code copy_string(struct text text, struct arena *arena, struct writer *writer)
{
    const char *string = text_keep(text, arena);
    if (string)
        write_string(writer, string);
    return arena_status(arena);
}

static enum error_code copy_value(const struct field *field, const struct json *json,
                                  const struct reader *reader, struct writer *writer)
{
    const bool holds_doubles = field->type == &type_vector || field->type == &type_matrix;
    const enum json_kind kind = json_kind(json);
    /* Dense doubles may have nulls, which their types' readers refuse. */
    if (field->type == &type_indices || (holds_doubles && kind != JSON_NUMBERS))
        return read_and_write(field, json, reader, writer);
    switch (kind) {
    case JSON_OBJECT:
        return copy_members(field->schema, json, reader, writer);
    case JSON_ARRAY:
        return copy_items(field, json, reader, writer);
    case JSON_STRING:
        return copy_string(json_text(json), reader->arena, writer);
    case JSON_NUMBERS:
        copy_numbers(json_numbers(json), holds_doubles, writer);
        break;
    case JSON_NUMBER:
        write_number(writer, json_number(json));
        break;
    case JSON_BOOL:
        write_bool(writer, json_bool(json));
        break;
    case JSON_NULL:
        write_raw(writer, "null");
        break;
    }
    return ERR_NONE;
}

enum error_code repack(const struct schema *schema, const char *json, struct arena *arena,
                       struct failure *failure, const char **packed)
{
    struct arena scratch = arena_child(arena);
    struct buffer out = buffer_create(arena->budget);
    const struct json *root = NULL;
    enum error_code code =
        json_parse((struct text){json, strlen(json)}, &scratch, &scratch, &root, failure);
    if (code == ERR_NONE)
        code = copy_members(schema, root, &(struct reader){.arena = &scratch, .failure = failure},
                            &(struct writer){.out = &out, .packed = true});
    arena_free(&scratch);
    if (code == ERR_NONE) {
        *packed =
            buffer_terminate(&out) ? text_keep((struct text){out.data, out.size}, arena) : NULL;
        code = *packed ? ERR_NONE : ERR_MEMORY;
    }
    buffer_free(&out);
    return code;
}
