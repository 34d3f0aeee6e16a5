#include "server/codec/labels.h"

#include "server/codec/describe.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static enum error_code read_numbers(const struct field *field, const struct json *json,
                                    const struct reader *reader, struct labels *labels)
{
    struct vector sent = {0};
    TRY(type_vector.read(field, json, reader, &sent));
    union label *values = ARENA_NEW(reader->arena, union label, sent.size);
    TRY(arena_status(reader->arena));
    for (int i = 0; i < sent.size; i++)
        values[i].number = sent.values[i];
    *labels = (struct labels){LABELS_NUMBERS, sent.size, values};
    return ERR_NONE;
}

/* An item of a column, such as ["yes"], stands for what it holds. */
static const struct json *unwrapped(const struct json *item)
{
    return json_kind(item) == JSON_ARRAY && json_count(item) == 1 ? json_first(item) : item;
}

static enum error_code read_words(const struct json *json, enum json_kind kind,
                                  const struct reader *reader, struct labels *labels)
{
    const bool strings = kind == JSON_STRING;
    union label *values = ARENA_NEW(reader->arena, union label, json_count(json));
    TRY(arena_status(reader->arena));
    *labels = (struct labels){strings ? LABELS_STRINGS : LABELS_BOOLEANS, 0, values};
    for (const struct json *item = json_first(json); item; item = json_next(item)) {
        const struct reader place = reader_at_index(reader, labels->count);
        const struct json *label = unwrapped(item);
        if (json_kind(label) != kind)
            return reader_expected(&place, label,
                                   strings ? "a string like the first label"
                                           : "true or false like the first label");
        if (strings)
            values[labels->count++].string = reader_keep_text(reader, json_text(label));
        else
            values[labels->count++].number = json_bool(label);
    }
    return arena_status(reader->arena);
}

static enum error_code read_labels(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    if (json_kind(json) == JSON_STRING || json_kind(json) == JSON_BOOL)
        return reader_expected(reader, json, "a list of labels");
    const struct json *first = json_kind(json) == JSON_ARRAY ? json_first(json) : NULL;
    const enum json_kind kind = first ? json_kind(unwrapped(first)) : JSON_NUMBER;
    if (kind == JSON_STRING || kind == JSON_BOOL)
        return read_words(json, kind, reader, member);
    return read_numbers(field, json, reader, member);
}

static void write_labels(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct labels *labels = member;
    write_open(writer, '[');
    for (int i = 0; i < labels->count; i++) {
        if (labels->kind == LABELS_STRINGS)
            write_string(writer, labels->values[i].string);
        else if (labels->kind == LABELS_BOOLEANS)
            write_bool(writer, labels->values[i].number != 0);
        else
            write_number(writer, labels->values[i].number);
    }
    write_close(writer, ']');
}

#define LIST_OF(type) "{\"type\":\"array\",\"items\":{\"type\":\"" type "\"}}"

static void define_labels(struct describer *describer)
{
    struct writer *writer = describer->writer;
    write_open(write_key(writer, "anyOf"), '[');
    write_raw(writer, LIST_OF("string") "," LIST_OF("boolean"));
    describe_type_value(&type_vector, describer);
    write_close(writer, ']');
}

static void describe_labels(const struct field *field, struct describer *describer)
{
    static const struct schema schema = {.name = "Labels",
                                         .doc = "All numbers, all strings or all booleans.",
                                         .describe = define_labels};
    (void)field;
    if (describer->reply_only)
        define_labels(describer);
    else
        describe_schema(&schema, describer);
}

static bool labels_are_blank(const void *member)
{
    return ((const struct labels *)member)->count == 0;
}

const struct field_type type_labels = {.size = sizeof(struct labels),
                                       .read = read_labels,
                                       .write = write_labels,
                                       .describe = describe_labels,
                                       .is_blank = labels_are_blank};

static int compare_numbers(const void *left, const void *right)
{
    const union label *a = left;
    const union label *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(((const union label *)left)->string, ((const union label *)right)->string);
}

typedef int label_comparison(const void *, const void *);

static label_comparison *comparison_for(enum label_kind kind)
{
    return kind == LABELS_STRINGS ? compare_strings : compare_numbers;
}

enum error_code labels_classify(const struct labels *labels, struct arena *arena,
                                struct labels *classes, const int **places)
{
    label_comparison *compare = comparison_for(labels->kind);
    union label *sorted = ARENA_COPY(arena, union label, labels->values, labels->count);
    int *found = ARENA_NEW(arena, int, labels->count);
    TRY(arena_status(arena));
    qsort(sorted, labels->count, sizeof *sorted, compare);
    int count = 0;
    for (int i = 0; i < labels->count; i++)
        if (count == 0 || compare(&sorted[count - 1], &sorted[i]) != 0)
            sorted[count++] = sorted[i];
    for (int i = 0; i < labels->count; i++) {
        const union label *match =
            bsearch(&labels->values[i], sorted, count, sizeof *sorted, compare);
        found[i] = (int)(match - sorted);
    }
    *classes = (struct labels){labels->kind, count, sorted};
    *places = found;
    return ERR_NONE;
}

static bool parse_label(enum label_kind kind, const char *text, union label *label)
{
    if (kind == LABELS_STRINGS) {
        label->string = text;
        return true;
    }
    if (kind == LABELS_BOOLEANS) {
        label->number = strcasecmp(text, "true") == 0;
        return label->number != 0 || strcasecmp(text, "false") == 0;
    }
    const char *end = text + strlen(text);
    return number_scan(text, end, &label->number) == end && isfinite(label->number);
}

int labels_find(const struct labels *classes, const char *text)
{
    union label wanted;
    if (!parse_label(classes->kind, text, &wanted))
        return NO_LABEL;
    const union label *match = bsearch(&wanted, classes->values, classes->count, sizeof wanted,
                                       comparison_for(classes->kind));
    return match ? (int)(match - classes->values) : NO_LABEL;
}

enum error_code labels_pick(const struct labels *classes, int count, const int *places,
                            struct arena *arena, struct labels *picked)
{
    union label *values = ARENA_NEW(arena, union label, count);
    TRY(arena_status(arena));
    for (int i = 0; i < count; i++)
        values[i] = classes->values[places[i]];
    *picked = (struct labels){classes->kind, count, values};
    return ERR_NONE;
}
