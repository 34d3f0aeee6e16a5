#include "server/codec/packed.h"

#include "server/codec/fields.h"

#include <modp_b64.h>
#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed bytes are used as they are");

static const char *const DTYPE_NAMES[] = {"float64", "float32", "int32", "int64", NULL};
static const size_t DTYPE_SIZES[] = {8, 4, 4, 8};

struct packed {
    struct indices shape;
    bool has_shape;
    enum dtype dtype;
    struct text base64;
};

/* Unlike type_string, this leaves the text in the document. */
static enum error_code read_view(const struct field *field, const struct json *json,
                                 const struct reader *reader, void *member)
{
    (void)field;
    if (json_kind(json) != JSON_STRING)
        return reader_expected(reader, json, "a string");
    *(struct text *)member = json_text(json);
    return ERR_NONE;
}

static void describe_view(const struct field *field, struct describer *describer)
{
    type_string.describe(field, describer);
}

static const struct field_type type_view = {.read = read_view, .describe = describe_view};

static const struct field packed_fields[] = {
    FIELD_INDICES("shape", struct packed, shape, GIVEN(struct packed, has_shape),
                  .doc = "[length] or [rows, columns]. Without it, the array is flat."),
    FIELD_CHOICE("dtype", struct packed, dtype, .choices = DTYPE_NAMES, .required = true,
                 .doc = "The type of each entry: float64, float32, int32 or int64."),
    FIELD_OF(type_view, struct text, "base64", struct packed, base64,
             .doc = "The entries' bytes in standard base64, with padding and no line breaks."),
    {0},
};

const struct schema packed_schema = {.name = "PackedArray",
                                     .doc = "Little-endian numbers, row by row.",
                                     .size = sizeof(struct packed),
                                     .fields = packed_fields};

bool is_packed(const struct json *object)
{
    return json_member(object, "base64") || json_member(object, "dtype");
}

static enum error_code decode(struct text base64, const struct reader *reader, void **bytes,
                              size_t *size)
{
    *bytes = arena_alloc(reader->arena, modp_b64_decode_len(base64.size), 1);
    TRY(arena_status(reader->arena));
    *size = base64.size ? modp_b64_decode(*bytes, base64.data, base64.size) : 0;
    if (*size != (size_t)-1)
        return ERR_NONE;
    const struct reader place = reader_at_key(reader, "base64");
    return reader_refuse(&place, "cannot be decoded. Use the standard alphabet (with + and /), "
                                 "padding with =, and no spaces or line breaks.");
}

static enum error_code settle_shape(const struct packed *packed, size_t bytes,
                                    const struct reader *reader, struct numbers *out)
{
    const struct indices shape = packed->shape;
    const size_t width = DTYPE_SIZES[packed->dtype];
    const struct reader place = reader_at_key(reader, packed->has_shape ? "shape" : "base64");
    if (shape.size > 2)
        return reader_refuse(&place, "has %d entries. Send [length] or [rows, columns].",
                             shape.size);
    out->rank = shape.size == 2 ? 2 : 1;
    out->rows = shape.size == 2 ? shape.values[0] : 1;
    out->cols = shape.size ? shape.values[shape.size - 1] : (int)(bytes / width);
    const size_t count = (size_t)out->rows * out->cols;
    if (bytes % width != 0 || bytes / width != count)
        return reader_refuse(&place,
                             "calls for %zu entries of %s, %zu bytes each, but there are %zu "
                             "bytes. Check the shape and the dtype.",
                             count, DTYPE_NAMES[packed->dtype], width, bytes);
    return ERR_NONE;
}

static void widen(enum dtype dtype, const void *bytes, size_t count, double *values)
{
    for (size_t k = 0; dtype == DTYPE_FLOAT32 && k < count; k++)
        values[k] = ((const float *)bytes)[k];
    for (size_t k = 0; dtype == DTYPE_INT32 && k < count; k++)
        values[k] = ((const int32_t *)bytes)[k];
    for (size_t k = 0; dtype == DTYPE_INT64 && k < count; k++)
        values[k] = (double)((const int64_t *)bytes)[k];
}

/* The bytes go to the reader's arena, and other types than float64 are widened into arena. */
static enum error_code unpack(const struct packed *packed, const struct reader *reader,
                              struct arena *arena, struct numbers *out)
{
    void *bytes = NULL;
    size_t size = 0;
    TRY(decode(packed->base64, reader, &bytes, &size));
    *out = (struct numbers){.values = bytes};
    TRY(settle_shape(packed, size, reader, out));
    if (packed->dtype == DTYPE_FLOAT64)
        return ERR_NONE;
    const size_t count = size / DTYPE_SIZES[packed->dtype];
    out->values = ARENA_NEW(arena, double, count);
    TRY(arena_status(arena));
    widen(packed->dtype, bytes, count, out->values);
    return ERR_NONE;
}

enum error_code packed_read(const struct json *json, const struct reader *reader,
                            struct numbers *out)
{
    struct packed packed;
    TRY(schema_read(&packed_schema, json, reader, &packed));
    struct arena scratch = arena_child(reader->arena);
    struct reader decoder = *reader;
    if (packed.dtype != DTYPE_FLOAT64)
        decoder.arena = &scratch;
    const enum error_code code = unpack(&packed, &decoder, reader->arena, out);
    arena_free(&scratch);
    return code;
}

void packed_write(struct writer *writer, enum dtype dtype, const void *values, const int *shape,
                  int rank)
{
    const size_t count = (size_t)shape[0] * (rank == 2 ? shape[1] : 1);
    write_open(writer, '{');
    write_integers(write_key(writer, "shape"), shape, rank);
    write_string(write_key(writer, "dtype"), DTYPE_NAMES[dtype]);
    write_base64(write_key(writer, "base64"), values, count * DTYPE_SIZES[dtype]);
    write_close(writer, '}');
}
