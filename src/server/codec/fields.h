/* The rows of field tables. Each macro takes the JSON name, the struct, the member, and then any
 * attributes of struct field, of which there must be at least one:
 *
 *     FIELD_NUMBER("C", struct arguments, C, .initial = 1, .range = POSITIVE, .doc = "...")
 *
 * A member of the wrong C type does not compile. */
#pragma once

#include "core/linalg/matrix.h"
#include "server/codec/schema.h"

#include <math.h>

/* keyword indexes the field's choices, or is NO_KEYWORD. The default is the first keyword. */
struct number_or_keyword {
    int keyword;
    double number;
};

enum { NO_KEYWORD = -1 };

struct list {
    int count;
    void *items;
};

/* Whole numbers from 0. */
struct indices {
    int size;
    const int *values;
};

/* "No bound" is an infinity in vector, and null when it is written. */
struct bounds {
    struct vector vector;
    bool bare_number; /* it was sent as a number, not as an array */
};

/* For a caller that knows better than to take a flat array as one row. */
struct flat_or_matrix {
    struct matrix matrix;
    bool flat;
};

extern const struct field_type type_number, type_integer, type_bool, type_flag, type_string,
    type_choice, type_number_or_keyword, type_constant, type_version, type_object, type_list,
    type_vector, type_indices, type_lower_bounds, type_upper_bounds, type_matrix,
    type_flat_or_matrix;

/* NOLINTBEGIN(bugprone-macro-parentheses): types and member names cannot be parenthesised */
#define MEMBER_OFFSET(record, member, c_type) \
    _Generic(((record *)0)->member, c_type : offsetof(record, member))

/* A row of any type, your own included. */
#define FIELD_OF(field_type, c_type, json_name, record, member, ...) \
    {                                                                \
        .name = (json_name), .type = &(field_type),                  \
        .offset = MEMBER_OFFSET(record, member, c_type), __VA_ARGS__ \
    }

/* A NAN is left out when it is written, or is null if the field is required. */
#define FIELD_NUMBER(...) FIELD_OF(type_number, double, __VA_ARGS__)
#define FIELD_INTEGER(...) FIELD_OF(type_integer, int, __VA_ARGS__)
#define FIELD_BOOL(...) FIELD_OF(type_bool, bool, __VA_ARGS__)
#define FIELD_STRING(...) FIELD_OF(type_string, const char *, __VA_ARGS__)

/* A boolean that is written only when it is true. */
#define FIELD_FLAG(...) FIELD_OF(type_flag, bool, __VA_ARGS__)

/* An enum, which indexes .choices. */
#define FIELD_CHOICE(...) FIELD_OF(type_choice, unsigned, __VA_ARGS__)
#define FIELD_NUMBER_OR_KEYWORD(...) \
    FIELD_OF(type_number_or_keyword, struct number_or_keyword, __VA_ARGS__)

/* Arrays in any of their forms, with finite entries. Bounds may also say "no bound". */
#define FIELD_VECTOR(...) FIELD_OF(type_vector, struct vector, __VA_ARGS__)
#define FIELD_INDICES(...) FIELD_OF(type_indices, struct indices, __VA_ARGS__)
#define FIELD_LOWER_BOUNDS(...) FIELD_OF(type_lower_bounds, struct bounds, __VA_ARGS__)
#define FIELD_UPPER_BOUNDS(...) FIELD_OF(type_upper_bounds, struct bounds, __VA_ARGS__)
#define FIELD_MATRIX(...) FIELD_OF(type_matrix, struct matrix, __VA_ARGS__)
#define FIELD_FLAT_OR_MATRIX(...) FIELD_OF(type_flat_or_matrix, struct flat_or_matrix, __VA_ARGS__)

/* Items of the type .item, such as &type_matrix, or &type_object with .schema. */
#define FIELD_LIST(...) FIELD_OF(type_list, struct list, __VA_ARGS__)

/* A nested struct with the table .schema. Left out, it has that table's defaults. */
#define FIELD_OBJECT(json_name, record, member, ...)                                               \
    {                                                                                              \
        .name = (json_name), .type = &type_object, .offset = offsetof(record, member), __VA_ARGS__ \
    }

/* A nested struct whose fields stand beside this table's own. */
#define FIELDS_OF(record, member, ...) FIELD_OBJECT(NULL, record, member, __VA_ARGS__)

/* An attribute: the bool member is set if the field was sent, and decides if it is written. */
#define GIVEN(record, member) .given = (1 + MEMBER_OFFSET(record, member, bool))
/* NOLINTEND(bugprone-macro-parentheses) */

/* A string that must be this one. It has no member. */
#define FIELD_CONSTANT(json_name, value)                                                         \
    {                                                                                            \
        .name = (json_name), .type = &type_constant, .choices = CHOICES(value), .required = true \
    }

/* The version of a format, which has no member. Versions from 1 to current are read. */
#define FIELD_VERSION(json_name, current)                                                  \
    {                                                                                      \
        .name = (json_name), .type = &type_version, .initial = (current), .required = true \
    }

/* A schema that is only ever written: the struct, its table, and then any other attributes. */
#define REPLY_SCHEMA(record, ...)                                         \
    {                                                                     \
        .size = sizeof(record), .reply_only = true, .fields = __VA_ARGS__ \
    }

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define BETWEEN(low, high) (&(const struct range){low, high, false})
#define ABOVE_UP_TO(low, high) (&(const struct range){low, high, true})
#define AT_LEAST(low) BETWEEN(low, INFINITY)
#define POSITIVE ABOVE_UP_TO(0, INFINITY)
