#include "server/codec/sparse.h"

#include "server/codec/fields.h"

enum format { FORMAT_CSR, FORMAT_CSC };

struct sparse {
    struct indices shape;
    struct vector values;
    struct indices rows, cols;
    enum format format;
    struct indices indptr, indices;
};

#define FIELD_SHAPE                                                \
    FIELD_INDICES("shape", struct sparse, shape, .required = true, \
                  .doc = "The size of the matrix, as [rows, columns].")

static const struct field triplets_fields[] = {
    FIELD_SHAPE,
    FIELD_INDICES("rows", struct sparse, rows, .doc = "The row of each value, from 0."),
    FIELD_INDICES("cols", struct sparse, cols, .doc = "The column of each value, from 0."),
    FIELD_VECTOR("values", struct sparse, values, .doc = "Those in the same place are summed."),
    {0},
};

const struct schema triplets_schema = {.name = "TripletMatrix",
                                       .doc = "A sparse matrix as a list of entries.",
                                       .size = sizeof(struct sparse),
                                       .fields = triplets_fields};

static const struct field compressed_fields[] = {
    FIELD_SHAPE,
    FIELD_CHOICE("format", struct sparse, format, .choices = CHOICES("csr", "csc"),
                 .required = true, .doc = "csr for compressed rows, csc for compressed columns."),
    FIELD_INDICES("indptr", struct sparse, indptr, .required = true,
                  .doc = "Where each row (csr) or column (csc) starts, then the count of values."),
    FIELD_INDICES("indices", struct sparse, indices,
                  .doc = "The column (csr) or row (csc) of each value, from 0."),
    FIELD_VECTOR("values", struct sparse, values, .doc = "Those in the same place are summed."),
    {0},
};

const struct schema compressed_schema = {.name = "CompressedMatrix",
                                         .doc = "A sparse matrix as SciPy compresses it.",
                                         .size = sizeof(struct sparse),
                                         .fields = compressed_fields};

static enum error_code check_shape(struct indices shape, const struct reader *reader)
{
    const struct reader place = reader_at_key(reader, "shape");
    if (shape.size != 2)
        return reader_refuse(&place, "has length %d. Send [rows, columns].", shape.size);
    if (shape.values[0] <= SPARSE_MAX_DIMENSION && shape.values[1] <= SPARSE_MAX_DIMENSION)
        return ERR_NONE;
    reader_refuse(&place, "is %d by %d. A sparse matrix may have up to %d rows and columns.",
                  shape.values[0], shape.values[1], SPARSE_MAX_DIMENSION);
    reader->failure->kind = FAILURE_TOO_LARGE;
    return ERR_INVALID;
}

/* axis is 0 if the positions are rows, and 1 if they are columns. */
static enum error_code check_positions(const struct sparse *sent, struct indices positions,
                                       const char *key, int axis, const struct reader *reader)
{
    const struct reader place = reader_at_key(reader, key);
    const int limit = sent->shape.values[axis];
    if (positions.size != sent->values.size)
        return reader_refuse(&place, "has length %d, but values has length %d. Send one for each.",
                             positions.size, sent->values.size);
    for (int k = 0; k < positions.size; k++) {
        if (positions.values[k] < limit)
            continue;
        const struct reader entry = reader_at_index(&place, k);
        return reader_refuse(&entry, "is %d, but the shape has %d %s. Indices count from 0.",
                             positions.values[k], limit, axis ? "columns" : "rows");
    }
    return ERR_NONE;
}

static enum error_code check_indptr(const struct sparse *sent, int axis,
                                    const struct reader *reader)
{
    const struct reader place = reader_at_key(reader, "indptr");
    const int lines = sent->shape.values[axis];
    const int *start = sent->indptr.values;
    if (sent->indptr.size != lines + 1)
        return reader_refuse(&place,
                             "has length %d, but %d %s need %d. Check the format and shape.",
                             sent->indptr.size, lines, axis ? "columns" : "rows", lines + 1);
    if (start[0] != 0 || start[lines] != sent->values.size)
        return reader_refuse(&place, "runs from %d to %d, but must run from 0 to the %d values.",
                             start[0], start[lines], sent->values.size);
    for (int k = 1; k <= lines; k++) {
        if (start[k] >= start[k - 1])
            continue;
        const struct reader entry = reader_at_index(&place, k);
        return reader_refuse(&entry, "is %d, after %d. The entries must not fall.", start[k],
                             start[k - 1]);
    }
    return ERR_NONE;
}

static enum error_code assemble(const struct sparse *sent, const int *rows, const int *cols,
                                const struct reader *reader, struct matrix *out)
{
    const struct triplets entries = {sent->values.size, rows, cols, sent->values.values};
    TRY(matrix_from_triplets(sent->shape.values[0], sent->shape.values[1], entries, reader->arena,
                             out));
    for (size_t k = 0; k < matrix_stored(out); k++)
        if (!isfinite(out->values[k]))
            return reader_refuse(reader,
                                 "has repeated entries whose sum overflows. Scale it down.");
    return ERR_NONE;
}

static enum error_code read_triplets(const struct sparse *sent, const struct reader *reader,
                                     struct matrix *out)
{
    TRY(check_positions(sent, sent->rows, "rows", 0, reader));
    TRY(check_positions(sent, sent->cols, "cols", 1, reader));
    return assemble(sent, sent->rows.values, sent->cols.values, reader, out);
}

static bool rows_rise_strictly(const struct matrix *M)
{
    for (int i = 0; i < M->rows; i++)
        for (int k = M->start[i] + 1; k < M->start[i + 1]; k++)
            if (M->index[k] <= M->index[k - 1])
                return false;
    return true;
}

static enum error_code read_compressed(const struct sparse *sent, const struct reader *reader,
                                       struct matrix *out)
{
    const int axis = sent->format == FORMAT_CSC;
    const int *start = sent->indptr.values;
    const int *across = sent->indices.values;
    TRY(check_indptr(sent, axis, reader));
    TRY(check_positions(sent, sent->indices, "indices", !axis, reader));
    *out = (struct matrix){sent->shape.values[0], sent->shape.values[1], sent->values.values, start,
                           across};
    if (sent->format == FORMAT_CSR && sent->values.size > 0 && rows_rise_strictly(out))
        return ERR_NONE;
    int *along = ARENA_NEW(reader->arena, int, sent->values.size);
    TRY(arena_status(reader->arena));
    for (int line = 0; line < sent->shape.values[axis]; line++)
        for (int k = start[line]; k < start[line + 1]; k++)
            along[k] = line;
    return assemble(sent, axis ? across : along, axis ? along : across, reader, out);
}

enum error_code sparse_read(const struct json *json, const struct reader *reader,
                            struct matrix *out)
{
    const bool compressed = json_member(json, "format") || json_member(json, "indptr");
    struct sparse sent;
    TRY(schema_read(compressed ? &compressed_schema : &triplets_schema, json, reader, &sent));
    TRY(check_shape(sent.shape, reader));
    return compressed ? read_compressed(&sent, reader, out) : read_triplets(&sent, reader, out);
}

void sparse_write(struct writer *writer, const struct matrix *M)
{
    const int count = M->start[M->rows];
    const struct indices indptr = {M->rows + 1, M->start};
    write_open(writer, '{');
    write_integers(write_key(writer, "shape"), (int[]){M->rows, M->cols}, 2);
    write_string(write_key(writer, "format"), "csr");
    type_indices.write(NULL, &indptr, write_key(writer, "indptr"));
    type_indices.write(NULL, &(struct indices){count, M->index}, write_key(writer, "indices"));
    type_vector.write(NULL, &(struct vector){count, M->values}, write_key(writer, "values"));
    write_close(writer, '}');
}
