/* LIBSVM's format: on each line a label, and then index:value for each feature that is not zero. */
#pragma once

#include "server/codec/labels.h"
#include "server/tables/options.h"

struct libsvm_file {
    struct matrix X;
    struct labels y; /* empty unless every row has one */
    bool zero_based;
};

/* source has no NUL but the one after it. If zero_based is not known, it is whether a 0 occurs. */
enum error_code libsvm_read(struct text source, struct setting zero_based, struct arena *arena,
                            struct failure *failure, struct libsvm_file *file);

/* Gives X the width of a model. Returns the entries that lay beyond it and were dropped. */
int libsvm_fit_width(struct libsvm_file *file, int width);
