/* A parsed JSON document: cJSON's tree, in which an array of numbers is a single node. */
#pragma once

#include "server/base/failure.h"
#include "server/codec/numbers.h"
#include "server/codec/text.h"

struct json;

enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_NUMBERS, /* a list, or an even table, that holds only numbers and nulls */
    JSON_ARRAY,   /* any other array */
    JSON_OBJECT,
};

enum { MAX_PARAMETERS = 64 };

/* A name and its text, from a query or a path. */
struct parameter {
    const char *name;
    const char *value;
};

/* source has a NUL after its end. The values of JSON_NUMBERS go to arena. All else, strings
 * included, lasts only as long as both scratch and source. Repeated keys are kept. */
enum error_code json_parse(struct text source, struct arena *arena, struct arena *scratch,
                           const struct json **root, struct failure *failure);

/* An object of strings. A name with a dot, such as options.tolerance, makes a nested one. */
enum error_code json_from_parameters(const struct parameter *parameters, int count,
                                     struct arena *scratch, const struct json **root);

enum json_kind json_kind(const struct json *json);

/* "a string", "an object" and so on, for messages. */
const char *json_kind_name(const struct json *json);

/* Whether it is null, "", [], [[]] or {}. */
bool json_is_empty(const struct json *json);

bool json_bool(const struct json *json);
double json_number(const struct json *json);
struct text json_text(const struct json *json);
struct numbers json_numbers(const struct json *json); /* of JSON_NUMBER too */

/* The items of a JSON_ARRAY or the members of a JSON_OBJECT; NULL after the last. */
const struct json *json_first(const struct json *json);
const struct json *json_next(const struct json *item);
int json_count(const struct json *json);

const char *json_key(const struct json *member);
const struct json *json_member(const struct json *object, const char *key); /* or NULL */
