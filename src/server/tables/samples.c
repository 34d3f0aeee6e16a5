#include "server/tables/samples.h"

#include "server/codec/decimal.h"
#include "server/codec/describe.h"
#include "server/tables/builder.h"

/* Keys that differ as words do are one column, unless an object has both. */
static enum error_code find_column(struct table_builder *builder, const struct reader *place,
                                   int *column)
{
    struct table *table = builder->table;
    struct text name = text_trim(text_of(place->key));
    if (name.size == 0)
        name = text_of("(no name)");
    const int number = dictionary_find(&table->spellings, name);
    if (number != NOT_FOUND) {
        *column = table->spellings.entries[number].value;
        return builder_has(builder, *column) ? reader_refuse(place, "is given twice. Send it once.")
                                             : ERR_NONE;
    }
    TRY(table_find(table, name, column));
    if (*column != NOT_FOUND && !builder_has(builder, *column))
        return builder_add_spelling(builder, name, *column);
    *column = table->width;
    return builder_add_column(builder, name);
}

static enum error_code put_number(struct table_builder *builder, int column, double value,
                                  const struct reader *place)
{
    char digits[DECIMAL_MAX_LENGTH];
    if (isinf(value))
        return reader_refuse(place, "is not finite. Send a finite number, or null.");
    if (isnan(value)) /* which is how pandas writes an empty cell */
        return builder_put(builder, column, TAG_NONE, text_of(""));
    return builder_put(builder, column, TAG_NUMBER,
                       (struct text){digits, number_print(digits, value) - digits});
}

static enum error_code put_value(struct table_builder *builder, int column, const struct json *json,
                                 const struct reader *place)
{
    if (json_is_empty(json))
        return builder_put(builder, column, TAG_NONE, text_of(""));
    switch (json_kind(json)) {
    case JSON_NUMBER:
        return put_number(builder, column, json_number(json), place);
    case JSON_BOOL:
        return builder_put(builder, column, TAG_BOOLEAN,
                           text_of(json_bool(json) ? "true" : "false"));
    case JSON_STRING:
        if (json_text(json).size > TABLE_LONGEST_CELL)
            return reader_refuse(place,
                                 "is longer than %d bytes, the limit for a cell. Leave it out.",
                                 TABLE_LONGEST_CELL);
        return builder_put(builder, column, TAG_NONE, text_trim(json_text(json)));
    default:
        return builder_put(builder, column, TAG_NESTED, text_of(json_kind_name(json)));
    }
}

static enum error_code read_row(struct table_builder *builder, const struct json *object,
                                const struct reader *reader)
{
    if (json_kind(object) != JSON_OBJECT)
        return reader_expected(reader, object, "an object like the first row");
    for (const struct json *member = json_first(object); member; member = json_next(member)) {
        const struct reader place = reader_at_key(reader, json_key(member));
        int column = 0;
        TRY(find_column(builder, &place, &column));
        TRY(put_value(builder, column, member, &place));
    }
    return builder_end_row(builder);
}

static enum error_code read_rows(struct table_builder *builder, const struct json *json,
                                 const struct reader *reader)
{
    builder->table->lone_object = json_kind(json) == JSON_OBJECT;
    if (builder->table->lone_object)
        return read_row(builder, json, reader);
    for (const struct json *item = json_first(json); item; item = json_next(item)) {
        const struct reader place = reader_at_index(reader, builder->table->rows);
        TRY(read_row(builder, item, &place));
    }
    return ERR_NONE;
}

static bool holds_array(const struct json *object, const char *key)
{
    const struct json *member = json_member(object, key);
    return member && (json_kind(member) == JSON_NUMBERS || json_kind(member) == JSON_ARRAY);
}

/* A row may well have a "shape", but not one that is an array. */
static bool is_table(const struct json *json)
{
    if (json_kind(json) == JSON_ARRAY)
        return json_first(json) && json_kind(json_first(json)) == JSON_OBJECT;
    return json_kind(json) == JSON_OBJECT && !holds_array(json, "shape") &&
           !holds_array(json, "values") && !json_member(json, "base64");
}

static enum error_code read_samples(const struct field *field, const struct json *json,
                                    const struct reader *reader, void *member)
{
    struct samples_sent *sent = member;
    if (!is_table(json))
        return type_matrix.read(field, json, reader, &sent->matrix);
    sent->table = ARENA_NEW(reader->arena, struct table, 1);
    TRY(arena_status(reader->arena));
    struct table_builder builder = builder_create(sent->table, reader->arena, reader->failure);
    return builder_finish(&builder, read_rows(&builder, json, reader));
}

static void define_row(struct describer *describer)
{
    write_raw(describer->writer, "\"type\":\"object\",\"additionalProperties\":true");
}

const struct schema row_schema = {
    .name = "Row",
    .doc = "Cells by the names of their columns: numbers, strings, booleans or null.",
    .describe = define_row};

static void describe_samples(const struct field *field, struct describer *describer)
{
    (void)field;
    struct writer *writer = describer->writer;
    write_open(write_key(writer, "anyOf"), '[');
    describe_type_value(&type_matrix, describer);
    write_open(writer, '{');
    type_list.describe(&(struct field){.item = &type_object, .schema = &row_schema}, describer);
    write_close(writer, '}');
    describe_schema_value(&row_schema, describer);
    write_close(writer, ']');
}

static bool samples_are_blank(const void *member)
{
    const struct samples_sent *sent = member;
    return !sent->table && sent->matrix.rows == 0;
}

const struct field_type type_samples = {.size = sizeof(struct samples_sent),
                                        .read = read_samples,
                                        .describe = describe_samples,
                                        .is_blank = samples_are_blank};
