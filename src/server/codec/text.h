/* Strings in JSON text. */
#pragma once

#include "core/base/arena.h"

/* UTF-8 that need not end in a NUL. */
struct text {
    const char *data;
    size_t size;
};

struct string_scan {
    const char *stop;  /* past the closing quote, or at the fault */
    const char *fault; /* what is wrong, or NULL */
    bool escaped;      /* whether it holds a backslash */
};

/* Checks the string that opens at `at`, in text that ends in a NUL at end. */
struct string_scan string_scan(const char *at, const char *end);

bool text_equals(struct text text, const char *word);

/* The precision with which a message quotes someone's text by "%.*s". */
int text_excerpt(struct text text);

/* A copy with a NUL, or NULL if the arena refused. */
char *text_keep(struct text text, struct arena *arena);
