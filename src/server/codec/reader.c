#include "server/codec/reader.h"

#include "server/codec/decimal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct place {
    char pointer[sizeof((struct error *)0)->pointer]; /* /cases/2/q */
    char name[100];                                   /* cases[2].q */
};

struct reader reader_at_key(const struct reader *reader, const char *key)
{
    struct reader inner = *reader;
    inner.parent = reader;
    inner.key = key;
    return inner;
}

struct reader reader_at_index(const struct reader *reader, int index)
{
    struct reader inner = reader_at_key(reader, NULL);
    inner.index = index;
    return inner;
}

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t capacity,
                                                         const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

static void append_key(struct place *place, const char *key)
{
    append(place->name, sizeof place->name, "%s%s", *place->name ? "." : "", *key ? key : "\"\"");
    append(place->pointer, sizeof place->pointer, "/");
    for (size_t k = 0; key[k] && k < sizeof place->pointer; k++) {
        if (key[k] == '~' || key[k] == '/')
            append(place->pointer, sizeof place->pointer, "~%d", key[k] == '/');
        else
            append(place->pointer, sizeof place->pointer, "%c", key[k]);
    }
}

static void locate(const struct reader *reader, struct place *place)
{
    if (!reader->parent)
        return;
    locate(reader->parent, place);
    if (reader->key) {
        append_key(place, reader->key);
    } else {
        append(place->name, sizeof place->name, "[%d]", reader->index);
        append(place->pointer, sizeof place->pointer, "/%d", reader->index);
    }
}

enum error_code reader_refuse(const struct reader *reader, const char *format, ...)
{
    char predicate[sizeof reader->failure->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(predicate, sizeof predicate, format, arguments);
    va_end(arguments);
    struct place place = {0};
    locate(reader, &place);
    return failure_set(reader->failure, FAILURE_WRONG, place.pointer, "%s %s",
                       reader->parent ? place.name : "The body", predicate);
}

enum error_code reader_expected(const struct reader *reader, const struct json *json,
                                const char *expected)
{
    if (json_kind(json) != JSON_STRING)
        return reader_refuse(reader, "must be %s, not %s.", expected, json_kind_name(json));
    const struct text text = json_text(json);
    return reader_refuse(reader, "must be %s, not the string \"%.*s\".", expected,
                         text_excerpt(text), text.data);
}

bool reader_find_number(const struct reader *reader, const struct json *json, double *value)
{
    if (json_kind(json) == JSON_NUMBER) {
        *value = json_number(json);
        return true;
    }
    if (!reader->from_text || json_kind(json) != JSON_STRING)
        return false;
    const struct text text = json_text(json);
    return decimal_parse(text.data, text.data + text.size, value) == text.data + text.size;
}

const char *reader_keep_text(const struct reader *reader, struct text text)
{
    return text_keep(text, reader->arena);
}
