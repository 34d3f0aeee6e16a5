/* Numbers distinct texts in the order of their arrival. Zeros are an empty dictionary. */
#pragma once

#include "core/base/arena.h"
#include "server/tables/cell.h"

#include <stdint.h>

enum { NOT_FOUND = -1 };

struct dictionary {
    int count, capacity;
    int *buckets;
    struct dictionary_entry {
        struct text key; /* a copy, with a NUL */
        uint32_t hash;
        int next;
        int value; /* the caller's; it starts at 0 */
    } * entries;
};

int dictionary_find(const struct dictionary *dictionary, struct text key);

/* Finds the key, or gives it the next number. */
enum error_code dictionary_add(struct dictionary *dictionary, struct text key, struct arena *arena,
                               int *number);

/* The same two for words, which are equal whatever their letter case, spacing and Unicode form. */
enum error_code dictionary_find_word(const struct dictionary *dictionary, struct text word,
                                     int *number);
enum error_code dictionary_add_word(struct dictionary *dictionary, struct text word,
                                    struct arena *arena, int *number);
