/* A place in a document that is being read. Readers chain up the stack, so that a path costs
 * nothing until an error has to name it. */
#pragma once

#include "server/codec/json.h"

struct reader {
    const struct reader *parent; /* NULL at the root */
    const char *key;             /* NULL inside an array */
    int index;
    struct arena *arena; /* for all that is read */
    struct failure *failure;
    bool from_text; /* numbers come as strings, as in a query */
};

struct reader reader_at_key(const struct reader *reader, const char *key);
struct reader reader_at_index(const struct reader *reader, int index);

/* Fails with this place's pointer and a sentence that starts with its name, such as "G[3] ". */
enum error_code reader_refuse(const struct reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "... must be <expected>, not <what json is>." */
enum error_code reader_expected(const struct reader *reader, const struct json *json,
                                const char *expected);

/* Whether json is a number, or spells one in a query. */
bool reader_find_number(const struct reader *reader, const struct json *json, double *value);

/* A copy with a NUL that outlives the document, or NULL if the arena refused. */
const char *reader_keep_text(const struct reader *reader, struct text text);
