#include "server/tables/dictionary.h"

#include <pthread.h>
#include <stdlib.h>
#include <unicase.h>

/* The hash is the text as a polynomial modulo a prime, at a secret point. Two texts of n pieces
 * agree at no more than n points, so nobody can prepare texts that collide. */
static const uint64_t PRIME = (UINT64_C(1) << 61) - 1;
static uint64_t secret;

static void choose_secret(void)
{
    arc4random_buf(&secret, sizeof secret);
    secret %= PRIME;
}

static uint32_t hash_of(struct text key)
{
    enum { PIECE = 7 };
    uint64_t sum = 0;
    for (size_t at = 0; at < key.size; at += PIECE) {
        uint64_t piece = 1;
        for (size_t k = at; k < at + PIECE && k < key.size; k++)
            piece = piece << 8 | (unsigned char)key.data[k];
        const __uint128_t product = (__uint128_t)(sum + piece) * secret;
        sum = ((uint64_t)product & PRIME) + (uint64_t)(product >> 61);
        sum = (sum & PRIME) + (sum >> 61);
    }
    return (uint32_t)sum;
}

int dictionary_find(const struct dictionary *dictionary, struct text key)
{
    if (dictionary->count == 0)
        return NOT_FOUND;
    const uint32_t hash = hash_of(key);
    int number = dictionary->buckets[hash & (2 * dictionary->capacity - 1)];
    for (; number != NOT_FOUND; number = dictionary->entries[number].next) {
        const struct dictionary_entry *entry = &dictionary->entries[number];
        if (entry->hash == hash && entry->key.size == key.size &&
            memcmp(entry->key.data, key.data, key.size) == 0)
            break;
    }
    return number;
}

static void chain(struct dictionary *dictionary, int number)
{
    struct dictionary_entry *entry = &dictionary->entries[number];
    int *bucket = &dictionary->buckets[entry->hash & (2 * dictionary->capacity - 1)];
    entry->next = *bucket;
    *bucket = number;
}

static enum error_code grow(struct dictionary *dictionary, struct arena *arena)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_secret);
    const int capacity = dictionary->capacity ? 2 * dictionary->capacity : 8;
    const struct dictionary grown = {dictionary->count, capacity,
                                     ARENA_NEW(arena, int, 2 * capacity),
                                     ARENA_NEW(arena, struct dictionary_entry, capacity)};
    if (!grown.buckets || !grown.entries)
        return ERR_MEMORY;
    for (int k = 0; k < 2 * capacity; k++)
        grown.buckets[k] = NOT_FOUND;
    for (int number = 0; number < grown.count; number++)
        grown.entries[number] = dictionary->entries[number];
    *dictionary = grown;
    for (int number = 0; number < grown.count; number++)
        chain(dictionary, number);
    return ERR_NONE;
}

enum error_code dictionary_add(struct dictionary *dictionary, struct text key, struct arena *arena,
                               int *number)
{
    *number = dictionary_find(dictionary, key);
    if (*number != NOT_FOUND)
        return ERR_NONE;
    if (dictionary->count == dictionary->capacity)
        TRY(grow(dictionary, arena));
    const struct text copy = {text_keep(key, arena), key.size};
    if (!copy.data)
        return ERR_MEMORY;
    *number = dictionary->count++;
    dictionary->entries[*number] = (struct dictionary_entry){.key = copy, .hash = hash_of(key)};
    chain(dictionary, *number);
    return ERR_NONE;
}

/* Longer texts are compared as they are. So is the rare one that folding makes too long. */
enum { LONGEST_FOLDED = 1000 };

struct folded {
    struct text key;
    char narrow[LONGEST_FOLDED];
    uint8_t wide[4 * LONGEST_FOLDED];
};

static enum error_code fold(struct text word, struct folded *out)
{
    out->key = word = text_trim(cell_untagged(word));
    if (word.size > LONGEST_FOLDED)
        return ERR_NONE;
    size_t size = 0;
    bool ascii = true;
    for (const char *at = word.data, *end = at + word.size; at < end;) {
        const size_t space = (signed char)*at > ' ' ? 0 : space_at(at, end);
        const char c = (char)(space ? ' ' : *at >= 'A' && *at <= 'Z' ? *at + ('a' - 'A') : *at);
        if (!space || size == 0 || out->narrow[size - 1] != ' ')
            out->narrow[size++] = c;
        ascii &= (signed char)c >= 0;
        at += space ? space : 1;
    }
    out->key = (struct text){out->narrow, size};
    if (ascii)
        return ERR_NONE;
    size_t length = sizeof out->wide;
    uint8_t *wide =
        u8_casefold((uint8_t *)out->narrow, size, NULL, UNINORM_NFKC, out->wide, &length);
    if (!wide)
        return ERR_MEMORY;
    if (wide == out->wide)
        out->key = (struct text){(char *)out->wide, length};
    else
        free(wide);
    return ERR_NONE;
}

enum error_code dictionary_find_word(const struct dictionary *dictionary, struct text word,
                                     int *number)
{
    struct folded folded;
    *number = NOT_FOUND;
    if (dictionary->count == 0)
        return ERR_NONE;
    TRY(fold(word, &folded));
    *number = dictionary_find(dictionary, folded.key);
    return ERR_NONE;
}

enum error_code dictionary_add_word(struct dictionary *dictionary, struct text word,
                                    struct arena *arena, int *number)
{
    struct folded folded;
    TRY(fold(word, &folded));
    return dictionary_add(dictionary, folded.key, arena, number);
}
