#include "server/codec/schema.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef int name_comparison(const char *, const char *);

static const struct field *find(const struct schema *schema, const char *name,
                                name_comparison *compare)
{
    const struct field *found = NULL;
    for (const struct field *field = schema->fields; field->type && !found; field++) {
        if (!field->name)
            found = find(field->schema, name, compare);
        else if (compare(field->name, name) == 0)
            found = field;
    }
    return found;
}

const struct field *schema_field(const struct schema *schema, const char *name)
{
    return find(schema, name, strcmp);
}

static void list_names(const struct schema *schema, char *list, size_t capacity)
{
    for (const struct field *field = schema->fields; field->type; field++) {
        const size_t used = strlen(list);
        if (field->name)
            (void)snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", field->name);
        else
            list_names(field->schema, list, capacity);
    }
}

static enum error_code refuse_unknown(const struct schema *schema, const struct reader *place)
{
    const struct field *near = find(schema, place->key, strcasecmp);
    if (near)
        return reader_refuse(place, "is not a known field. Write it as %s.", near->name);
    char names[360] = "";
    list_names(schema, names, sizeof names);
    return reader_refuse(place, "is not a known field. The fields here are: %s.",
                         *names ? names : "none");
}

/* Stops at the first stranger or repeat, so the work is bounded by the size of the table. */
static enum error_code check_keys(const struct schema *schema, const struct json *object,
                                  const struct reader *reader)
{
    for (const struct json *member = json_first(object); member; member = json_next(member)) {
        const struct reader place = reader_at_key(reader, json_key(member));
        if (!schema_field(schema, place.key))
            return refuse_unknown(schema, &place);
        if (json_member(object, place.key) != member)
            return reader_refuse(&place, "is given twice. Send it once.");
    }
    return ERR_NONE;
}

static bool is_blank(const struct field *field, const char *record)
{
    return field->type->is_blank && field->type->is_blank(record + field->offset);
}

static enum error_code read_field(const struct field *field, const struct json *object,
                                  const struct reader *reader, char *record)
{
    const struct reader place = reader_at_key(reader, field->name);
    const struct json *json = json_member(object, field->name);
    if (field->json_only && reader->from_text)
        return json ? reader_refuse(&place, "cannot be in the query. Send it in a JSON body.")
                    : ERR_NONE;
    bool given = json && !json_is_empty(json);
    if (given) {
        TRY(field->type->read(field, json, &place, record + field->offset));
        given = !is_blank(field, record);
    }
    if (field->required && !given)
        return reader_refuse(&place, "is %s, but it is required. %s", json ? "empty" : "missing",
                             field->doc ? field->doc : "Add it.");
    if (field->given && given)
        *(bool *)(record + field->given - 1) = true;
    return ERR_NONE;
}

static enum error_code read_fields(const struct schema *schema, bool identifying,
                                   const struct json *object, const struct reader *reader,
                                   char *record)
{
    for (const struct field *field = schema->fields; field->type; field++) {
        if (!field->name)
            TRY(read_fields(field->schema, identifying, object, reader, record + field->offset));
        else if (field->type->identifies == identifying)
            TRY(read_field(field, object, reader, record));
    }
    return ERR_NONE;
}

void schema_initialise(const struct schema *schema, void *record)
{
    for (const struct field *field = schema->fields; field->type; field++)
        if (field->type->initialise)
            field->type->initialise(field, (char *)record + field->offset);
}

enum error_code schema_read(const struct schema *schema, const struct json *json,
                            const struct reader *reader, void *record)
{
    if (json_kind(json) != JSON_OBJECT)
        return reader_expected(reader, json, "an object");
    memset(record, 0, schema->size);
    schema_initialise(schema, record);
    TRY(read_fields(schema, true, json, reader, record));
    TRY(check_keys(schema, json, reader));
    return read_fields(schema, false, json, reader, record);
}

enum error_code schema_parse(const struct schema *schema, struct text source, struct arena *arena,
                             struct failure *failure, void *record)
{
    const struct reader reader = {.arena = arena, .failure = failure};
    struct arena scratch = arena_child(arena);
    const struct json *root = NULL;
    enum error_code code = json_parse(source, arena, &scratch, &root, failure);
    if (code == ERR_NONE)
        code = schema_read(schema, root, &reader, record);
    arena_free(&scratch);
    return code;
}

enum error_code schema_parse_parameters(const struct schema *schema,
                                        const struct parameter *parameters, int count,
                                        struct arena *arena, struct failure *failure, void *record)
{
    const struct reader reader = {.arena = arena, .failure = failure, .from_text = true};
    const struct json *root = NULL;
    TRY(json_from_parameters(parameters, count, arena, &root));
    return schema_read(schema, root, &reader, record);
}

static bool is_written(const struct field *field, const char *record)
{
    if (field->given)
        return *(const bool *)(record + field->given - 1);
    return field->required || !field->name || !is_blank(field, record);
}

static void write_fields(const struct schema *schema, const char *record, struct writer *writer)
{
    for (const struct field *field = schema->fields; field->type; field++) {
        if (!is_written(field, record))
            continue;
        if (field->name)
            field->type->write(field, record + field->offset, write_key(writer, field->name));
        else
            write_fields(field->schema, record + field->offset, writer);
    }
}

void schema_write(const struct schema *schema, const void *record, struct writer *writer)
{
    write_open(writer, '{');
    write_fields(schema, record, writer);
    if (schema->write_members)
        schema->write_members(writer);
    write_close(writer, '}');
}
