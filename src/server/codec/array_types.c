/* The field types that hold vectors and matrices. */
#include "server/codec/decimal.h"
#include "server/codec/dense.h"
#include "server/codec/describe.h"
#include "server/codec/fields.h"
#include "server/codec/packed.h"
#include "server/codec/sparse.h"

#include <limits.h>

#define NUMBER "{\"type\":\"number\"}"
#define BOUND "{\"type\":[\"number\",\"null\",\"string\"],\"pattern\":\"^[-+]?[Ii]nf(inity)?$\"}"
#define ARRAY_OF(item) "{\"type\":\"array\",\"items\":" item "}"

/* written holds the JSON Schemas of the forms that are spelled out in text. */
static void describe_forms(const char *written, bool sparse, struct describer *describer)
{
    write_open(write_key(describer->writer, "anyOf"), '[');
    write_raw(describer->writer, written);
    describe_schema_value(&packed_schema, describer);
    if (sparse) {
        describe_schema_value(&triplets_schema, describer);
        describe_schema_value(&compressed_schema, describer);
    }
    write_close(describer->writer, ']');
}

static void describe_reply_array(const char *item, struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "array");
    write_raw(write_key(describer->writer, "items"), item);
}

static enum error_code read_flat(const struct json *json, enum entry_rule rule,
                                 const struct reader *reader, struct numbers *out)
{
    if (json_kind(json) == JSON_OBJECT && !is_packed(json))
        return reader_refuse(reader, "must be a list of numbers or a packed array. Only matrices "
                                     "can be sparse.");
    TRY(dense_read(json, rule, reader, out));
    return dense_flatten(reader, out);
}

/* In a query: 0.1,1,10 */
static enum error_code read_spelled(const struct json *json, const struct reader *reader,
                                    struct vector *vector)
{
    const struct text text = json_text(json);
    const char *end = text.data + text.size;
    double *values = ARENA_NEW(reader->arena, double, text.size);
    TRY(arena_status(reader->arena));
    *vector = (struct vector){0, values};
    for (const char *at = text.data; at < end; at = skip_space(at + 1)) {
        at = decimal_parse(at, end, &values[vector->size]);
        if (!at || (at < end && *at != ',') || !isfinite(values[vector->size++]))
            return reader_expected(reader, json, "finite numbers with commas between them");
        if (at == end)
            break;
    }
    return ERR_NONE;
}

static enum error_code read_vector(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    (void)field;
    if (reader->from_text && json_kind(json) == JSON_STRING)
        return read_spelled(json, reader, member);
    struct numbers numbers = {0};
    TRY(read_flat(json, ENTRIES_FINITE, reader, &numbers));
    *(struct vector *)member = (struct vector){numbers.cols, numbers.values};
    return ERR_NONE;
}

static void write_vector(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct vector *vector = member;
    if (writer->packed)
        packed_write(writer, DTYPE_FLOAT64, vector->values, &vector->size, 1);
    else
        write_numbers(writer, vector->values, vector->size);
}

static void define_vector(struct describer *describer)
{
    describe_forms(ARRAY_OF(NUMBER) "," ARRAY_OF(ARRAY_OF(NUMBER)) "," NUMBER, false, describer);
}

static void describe_vector(const struct field *field, struct describer *describer)
{
    static const struct schema schema = {
        .name = "Vector",
        .doc = "A list of finite numbers, a column, a number for length one, or packed.",
        .describe = define_vector};
    (void)field;
    if (describer->reply_only)
        describe_reply_array("{\"type\":[\"number\",\"null\"]}", describer);
    else
        describe_schema(&schema, describer);
}

static bool vector_is_blank(const void *member)
{
    return ((const struct vector *)member)->size == 0;
}

const struct field_type type_vector = {.size = sizeof(struct vector),
                                       .read = read_vector,
                                       .write = write_vector,
                                       .describe = describe_vector,
                                       .is_blank = vector_is_blank};

static enum error_code read_bounds(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    const bool lower = field->type == &type_lower_bounds;
    struct numbers numbers = {0};
    TRY(read_flat(json, lower ? ENTRIES_LOWER_BOUNDS : ENTRIES_UPPER_BOUNDS, reader, &numbers));
    *(struct bounds *)member = (struct bounds){{numbers.cols, numbers.values}, numbers.rank == 0};
    return ERR_NONE;
}

static void define_bounds(struct describer *describer)
{
    describe_forms(ARRAY_OF(BOUND) "," ARRAY_OF(ARRAY_OF(BOUND)) "," BOUND, false, describer);
}

static void describe_bounds(const struct field *field, struct describer *describer)
{
    static const struct schema schema = {
        .name = "Bounds",
        .doc = "A vector in which null, an infinity or a magnitude of 1e20 or more is no bound.",
        .describe = define_bounds};
    (void)field;
    describe_schema(&schema, describer);
}

/* A struct bounds starts with its vector. */
#define BOUNDS_TYPE                                                                \
    {                                                                              \
        .size = sizeof(struct bounds), .read = read_bounds, .write = write_vector, \
        .describe = describe_bounds, .is_blank = vector_is_blank                   \
    }

const struct field_type type_lower_bounds = BOUNDS_TYPE;
const struct field_type type_upper_bounds = BOUNDS_TYPE;

static enum error_code read_indices(const struct field *field, const struct json *json,
                                    const struct reader *reader, void *member)
{
    struct vector sent;
    TRY(read_vector(field, json, reader, &sent));
    int *values = ARENA_NEW(reader->arena, int, sent.size);
    TRY(arena_status(reader->arena));
    for (int k = 0; k < sent.size; k++) {
        const double value = sent.values[k];
        values[k] = value >= 0 && value <= INT_MAX ? (int)value : 0;
        if (values[k] == value)
            continue;
        const struct reader place = reader_at_index(reader, k);
        return reader_refuse(&place, "is %.15g, but must be a whole number from 0 to %d.", value,
                             INT_MAX);
    }
    *(struct indices *)member = (struct indices){sent.size, values};
    return ERR_NONE;
}

static void write_indices(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct indices *indices = member;
    if (writer->packed)
        packed_write(writer, DTYPE_INT32, indices->values, &indices->size, 1);
    else
        write_integers(writer, indices->values, indices->size);
}

static void describe_indices(const struct field *field, struct describer *describer)
{
    (void)field;
    if (describer->reply_only)
        describe_reply_array("{\"type\":\"integer\"}", describer);
    else
        describe_forms(ARRAY_OF("{\"type\":\"integer\",\"minimum\":0}"), false, describer);
}

static bool indices_are_blank(const void *member)
{
    return ((const struct indices *)member)->size == 0;
}

const struct field_type type_indices = {.size = sizeof(struct indices),
                                        .read = read_indices,
                                        .write = write_indices,
                                        .describe = describe_indices,
                                        .is_blank = indices_are_blank};

static enum error_code read_flat_or_matrix(const struct field *field, const struct json *json,
                                           const struct reader *reader, void *member)
{
    (void)field;
    struct flat_or_matrix *out = member;
    if (json_kind(json) == JSON_OBJECT && !is_packed(json))
        return sparse_read(json, reader, &out->matrix);
    struct numbers numbers;
    TRY(dense_read(json, ENTRIES_FINITE, reader, &numbers));
    out->matrix = (struct matrix){
        .rows = numbers.cols ? numbers.rows : 0, .cols = numbers.cols, .values = numbers.values};
    out->flat = numbers.rank < 2;
    return ERR_NONE;
}

static enum error_code read_matrix(const struct field *field, const struct json *json,
                                   const struct reader *reader, void *member)
{
    struct flat_or_matrix sent = {0};
    TRY(read_flat_or_matrix(field, json, reader, &sent));
    *(struct matrix *)member = sent.matrix;
    return ERR_NONE;
}

static void write_matrix(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct matrix *M = member;
    if (M->start) {
        sparse_write(writer, M);
    } else if (writer->packed) {
        packed_write(writer, DTYPE_FLOAT64, M->values, (int[]){M->rows, M->cols}, 2);
    } else {
        write_open(writer, '[');
        for (int i = 0; i < M->rows; i++)
            write_numbers(writer, matrix_row(M, i).values, M->cols);
        write_close(writer, ']');
    }
}

static void define_matrix(struct describer *describer)
{
    describe_forms(ARRAY_OF(ARRAY_OF(NUMBER)) "," ARRAY_OF(NUMBER) "," NUMBER, true, describer);
}

static void describe_matrix(const struct field *field, struct describer *describer)
{
    static const struct schema schema = {
        .name = "Matrix",
        .doc = "Rows of finite numbers, a flat array for one row, packed, or sparse.",
        .describe = define_matrix};
    (void)field;
    if (describer->reply_only)
        describe_reply_array(ARRAY_OF("{\"type\":[\"number\",\"null\"]}"), describer);
    else
        describe_schema(&schema, describer);
}

static bool matrix_is_blank(const void *member)
{
    return ((const struct matrix *)member)->rows == 0;
}

const struct field_type type_matrix = {.size = sizeof(struct matrix),
                                       .read = read_matrix,
                                       .write = write_matrix,
                                       .describe = describe_matrix,
                                       .is_blank = matrix_is_blank};

/* A struct flat_or_matrix starts with its matrix. */
const struct field_type type_flat_or_matrix = {.size = sizeof(struct flat_or_matrix),
                                               .read = read_flat_or_matrix,
                                               .write = write_matrix,
                                               .describe = describe_matrix,
                                               .is_blank = matrix_is_blank};
