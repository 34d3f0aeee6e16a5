#include "server/codec/dense.h"

#include "core/base/simd.h"
#include "server/codec/packed.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Modelling tools write this, or more, for infinity. */
static const double NO_BOUND = 1e20;

static bool spells_infinity(struct text text, double *value)
{
    const bool has_sign = text.size > 0 && (*text.data == '-' || *text.data == '+');
    const size_t length = text.size - has_sign;
    *value = has_sign && *text.data == '-' ? -INFINITY : INFINITY;
    return (length == strlen("inf") || length == strlen("infinity")) &&
           strncasecmp(text.data + has_sign, "infinity", length) == 0;
}

static enum error_code read_entry(const struct json *json, const struct reader *reader,
                                  double *value)
{
    if (json_kind(json) == JSON_NUMBER)
        *value = json_number(json);
    else if (json_kind(json) == JSON_NULL)
        *value = number_null();
    else if (json_kind(json) != JSON_STRING || !spells_infinity(json_text(json), value))
        return reader_expected(reader, json, "a number");
    return ERR_NONE;
}

static enum error_code allocate(int rank, int rows, int cols, const struct reader *reader,
                                struct numbers *out)
{
    double *values = ARENA_NEW(reader->arena, double, (size_t)rows *cols);
    *out = (struct numbers){.rank = rank, .rows = rows, .cols = cols, .values = values};
    return values ? ERR_NONE : ERR_MEMORY;
}

static enum error_code read_list(const struct json *json, const struct reader *reader,
                                 struct numbers *out)
{
    TRY(allocate(1, 1, json_count(json), reader, out));
    int index = 0;
    for (const struct json *item = json_first(json); item; item = json_next(item), index++) {
        const struct reader place = reader_at_index(reader, index);
        TRY(read_entry(item, &place, &out->values[index]));
    }
    return ERR_NONE;
}

static bool holds_entries(const struct json *json)
{
    return json_kind(json) == JSON_NUMBERS || json_kind(json) == JSON_ARRAY ||
           (json_kind(json) == JSON_OBJECT && is_packed(json));
}

static enum error_code read_unchecked(const struct json *json, const struct reader *reader,
                                      struct numbers *out);

static enum error_code read_row(const struct json *json, const struct reader *reader,
                                struct numbers *row)
{
    if (!holds_entries(json))
        return reader_expected(reader, json, "a row of numbers like those before it");
    TRY(read_unchecked(json, reader, row));
    if (row->rank > 1)
        return reader_refuse(reader, "holds arrays, but a row holds numbers. Remove one level of "
                                     "brackets.");
    return ERR_NONE;
}

/* Rows that the first pass could not lift as one table. */
static enum error_code read_rows(const struct json *json, const struct reader *reader,
                                 struct numbers *out)
{
    int index = 0;
    for (const struct json *item = json_first(json); item; item = json_next(item), index++) {
        const struct reader place = reader_at_index(reader, index);
        struct numbers row = {0};
        TRY(read_row(item, &place, &row));
        if (index > 0 && row.cols != out->cols)
            return reader_refuse(&place,
                                 "has length %d, but the first row has length %d. Give every row "
                                 "the same length.",
                                 row.cols, out->cols);
        if (index == 0)
            TRY(allocate(2, json_count(json), row.cols, reader, out));
        if (row.cols > 0)
            memcpy(out->values + (size_t)index * row.cols, row.values, row.cols * sizeof(double));
    }
    return ERR_NONE;
}

static enum error_code read_unchecked(const struct json *json, const struct reader *reader,
                                      struct numbers *out)
{
    switch (json_kind(json)) {
    case JSON_NUMBERS:
        *out = json_numbers(json);
        return ERR_NONE;
    case JSON_OBJECT:
        return packed_read(json, reader, out);
    case JSON_ARRAY:
        if (json_first(json) && holds_entries(json_first(json)))
            return read_rows(json, reader, out);
        return read_list(json, reader, out);
    default:
        TRY(allocate(0, 1, 1, reader, out));
        if (read_entry(json, reader, out->values) != ERR_NONE)
            return reader_expected(reader, json, "an array of numbers");
        return ERR_NONE;
    }
}

static enum error_code refuse_value(double value, enum entry_rule rule, const struct reader *place)
{
    if (rule == ENTRIES_FINITE) {
        const char *name = number_is_null(value) ? "null" : "NaN";
        return reader_refuse(place, "is %s. Every entry must be a finite number.",
                             isinf(value) ? "infinite" : name);
    }
    const char *no_bound = rule == ENTRIES_LOWER_BOUNDS ? "-Infinity" : "Infinity";
    if (isnan(value))
        return reader_refuse(place, "is NaN. Send a number, or null or %s for no bound.", no_bound);
    return reader_refuse(place, "is %g, which no point can meet. For no bound, send null or %s.",
                         value, no_bound);
}

static enum error_code refuse_entry(const struct numbers *numbers, size_t at, enum entry_rule rule,
                                    const struct reader *reader)
{
    const struct reader row = reader_at_index(reader, (int)(at / numbers->cols));
    const struct reader entry =
        reader_at_index(numbers->rank == 2 ? &row : reader, (int)(at % numbers->cols));
    return refuse_value(numbers->values[at], rule, numbers->rank ? &entry : reader);
}

VECTORISED static bool all_finite(const double *values, size_t count)
{
    size_t finite = 0;
    for (size_t k = 0; k < count; k++)
        finite += fabs(values[k]) <= DBL_MAX;
    return finite == count;
}

static enum error_code check_finite(const struct numbers *numbers, const struct reader *reader)
{
    if (numbers->finite || all_finite(numbers->values, (size_t)numbers->rows * numbers->cols))
        return ERR_NONE;
    size_t at = 0;
    while (isfinite(numbers->values[at]))
        at++;
    return refuse_entry(numbers, at, ENTRIES_FINITE, reader);
}

static enum error_code settle_bounds(const struct numbers *numbers, enum entry_rule rule,
                                     const struct reader *reader)
{
    const double outward = rule == ENTRIES_LOWER_BOUNDS ? -1 : 1;
    for (size_t at = 0; at < (size_t)numbers->rows * numbers->cols; at++) {
        const double value = numbers->values[at];
        if (fabs(value) < NO_BOUND)
            continue;
        if (!(outward * value > 0 || number_is_null(value)))
            return refuse_entry(numbers, at, rule, reader);
        numbers->values[at] = outward * INFINITY;
    }
    return ERR_NONE;
}

enum error_code dense_read(const struct json *json, enum entry_rule rule,
                           const struct reader *reader, struct numbers *out)
{
    *out = (struct numbers){0};
    TRY(read_unchecked(json, reader, out));
    return rule == ENTRIES_FINITE ? check_finite(out, reader) : settle_bounds(out, rule, reader);
}

enum error_code dense_flatten(const struct reader *reader, struct numbers *numbers)
{
    if (numbers->rows > 1 && numbers->cols > 1)
        return reader_refuse(reader, "is a %d by %d matrix, but must be a vector. Send one list.",
                             numbers->rows, numbers->cols);
    numbers->cols *= numbers->rows;
    numbers->rows = 1;
    return ERR_NONE;
}
