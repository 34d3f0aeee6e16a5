/* The field types that write the store's entries as they are. */
#pragma once

#include "server/codec/fields.h"

#include <stdint.h>

/* Microseconds since 1970, written as in RFC 3339. Zero is left out. */
#define FIELD_TIME(...) FIELD_OF(type_time, int64_t, __VA_ARGS__)

#define FIELD_COUNT(...) FIELD_OF(type_count, int64_t, __VA_ARGS__)

/* An array of char that holds a string. */
#define FIELD_CHARACTERS(...) FIELD_OF(type_characters, char *, __VA_ARGS__)

extern const struct field_type type_time, type_count, type_characters;
