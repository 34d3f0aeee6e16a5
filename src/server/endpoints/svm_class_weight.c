#include "server/endpoints/svm_class_weight.h"

#include "server/codec/describe.h"
#include "server/tables/dictionary.h"

static const struct field weight_field = {.range = AT_LEAST(0), .required = true};

static enum error_code read_weights(const struct json *object, const struct reader *reader,
                                    struct class_weight *out)
{
    out->keys = ARENA_NEW(reader->arena, const char *, json_count(object));
    out->weights = ARENA_NEW(reader->arena, double, json_count(object));
    TRY(arena_status(reader->arena));
    for (const struct json *member = json_first(object); member; member = json_next(member)) {
        const char *key = json_key(member);
        const struct reader place = reader_at_key(reader, key);
        TRY(type_number.read(&weight_field, member, &place, &out->weights[out->count]));
        out->keys[out->count++] = reader_keep_text(reader, (struct text){key, strlen(key)});
    }
    return arena_status(reader->arena);
}

static enum error_code read_class_weight(const struct field *field, const struct json *json,
                                         const struct reader *reader, void *member)
{
    (void)field;
    struct class_weight *out = member;
    if (json_kind(json) == JSON_OBJECT)
        return read_weights(json, reader, out);
    out->balanced = json_kind(json) == JSON_STRING && text_equals(json_text(json), "balanced");
    if (!out->balanced)
        return reader_expected(reader, json, "\"balanced\" or an object from label to weight");
    return ERR_NONE;
}

static void describe_class_weight(const struct field *field, struct describer *describer)
{
    (void)field;
    write_raw(
        write_key(describer->writer, "anyOf"),
        "[{\"type\":\"string\",\"enum\":[\"balanced\"]},"
        "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"number\",\"minimum\":0}}]");
}

const struct field_type type_class_weight = {.size = sizeof(struct class_weight),
                                             .read = read_class_weight,
                                             .describe = describe_class_weight};

enum error_code class_weight_match(const struct class_weight *sent, const struct labels *classes,
                                   bool merged, struct call *call, const double **weights)
{
    *weights = NULL;
    if (sent->count == 0)
        return ERR_NONE;
    struct arena *arena = call->task.arena;
    double *matched = ARENA_NEW(arena, double, classes->count);
    bool *named = arena_zeroed(arena, classes->count, sizeof(bool));
    TRY(arena_status(arena));
    for (int c = 0; c < classes->count; c++)
        matched[c] = 1;
    struct dictionary words = {0};
    for (int c = 0; merged && classes->kind == LABELS_STRINGS && c < classes->count; c++)
        TRY(dictionary_add_word(&words, text_of(classes->values[c].string), arena, &(int){0}));
    const struct reader request = {.arena = arena, .failure = call->failure};
    const struct reader object = reader_at_key(&request, "class_weight");
    for (int k = 0; k < sent->count; k++) {
        const struct reader place = reader_at_key(&object, sent->keys[k]);
        int c = labels_find(classes, sent->keys[k]);
        if (c == NO_LABEL)
            TRY(dictionary_find_word(&words, text_of(sent->keys[k]), &c));
        if (c < 0)
            return reader_refuse(&place, "is not a label in y. Spell it as y does, or remove it.");
        if (named[c])
            return reader_refuse(&place, "names a class that has a weight already. Send it once.");
        named[c] = true;
        matched[c] = sent->weights[k];
    }
    *weights = matched;
    return ERR_NONE;
}
