/* The strict first pass over JSON text. It checks the grammar and lifts out the bulk: every number,
 * array of numbers and long string. What remains is a skeleton, small enough for cJSON. */
#pragma once

#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/codec/numbers.h"
#include "server/codec/text.h"

enum { JSON_MAX_DEPTH = 32 };

struct lifted {
    struct lifted *next;
    struct text string;     /* if data is not NULL; it points into the source */
    struct numbers numbers; /* otherwise */
    double scalar;          /* the storage of numbers at rank 0 */
};

struct skeleton {
    struct buffer text;   /* the source without spaces, and with a 0 for each lifted value */
    struct lifted *first; /* in the order of those zeros */
};

/* source has a NUL after its end. Arrays go to arena, and the list of lifted values to scratch. */
enum error_code lift(struct text source, struct arena *arena, struct arena *scratch,
                     struct skeleton *skeleton, struct failure *failure);
