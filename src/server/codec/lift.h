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
};

struct skeleton {
    /* The source without spaces, with a 0 for each lifted value and a null for each lone number. */
    struct buffer text;
    struct lifted *first;  /* in the order of those zeros */
    struct buffer scalars; /* a double for each null, which is number_null() if it was one */
};

/* source has a NUL after its end. Arrays go to arena, and the list of lifted values to scratch. */
enum error_code lift(struct text source, struct arena *arena, struct arena *scratch,
                     struct skeleton *skeleton, struct failure *failure);
