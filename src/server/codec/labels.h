/* Class labels: all numbers, all strings or all booleans, written back as they were read. */
#pragma once

#include "server/codec/fields.h"

enum label_kind { LABELS_NUMBERS, LABELS_STRINGS, LABELS_BOOLEANS };

union label {
    double number; /* 0 or 1 for a boolean */
    const char *string;
};

struct labels {
    enum label_kind kind;
    int count;
    const union label *values;
};

extern const struct field_type type_labels;

#define FIELD_LABELS(...) FIELD_OF(type_labels, struct labels, __VA_ARGS__)

/* The distinct labels in rising order, strings by code point, and each label's place among them. */
enum error_code labels_classify(const struct labels *labels, struct arena *arena,
                                struct labels *classes, const int **places);

enum { NO_LABEL = -1 };

/* The place of the class that text spells, as the key of an object must, or NO_LABEL. */
int labels_find(const struct labels *classes, const char *text);

/* The classes at count places. */
enum error_code labels_pick(const struct labels *classes, int count, const int *places,
                            struct arena *arena, struct labels *picked);
