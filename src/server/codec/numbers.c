#include "server/codec/numbers.h"

#include "core/base/simd.h"
#include "server/codec/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

union double_bits {
    uint64_t bits;
    double value;
};

static const union double_bits NULL_NUMBER = {.bits = 0x7ff800006e756c6c};

double number_null(void)
{
    return NULL_NUMBER.value;
}

bool number_is_null(double value)
{
    return (union double_bits){.value = value}.bits == NULL_NUMBER.bits;
}

INLINED bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *scan_word(const char *at, const char *word, double meaning, double *value)
{
    *value = meaning;
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *scan_not_finite(const char *at, double *value)
{
    if (*at == '-')
        return scan_word(at, "-Infinity", -INFINITY, value);
    return *at == 'N' ? scan_word(at, "NaN", NAN, value)
                      : scan_word(at, "Infinity", INFINITY, value);
}

static const char *scan_long(const char *at, const char *end, double *value)
{
    const char *after = decimal_parse(at, end, value);
    if (after)
        return after;
    char *stop = NULL;
    *value = strtod(at, &stop); /* rounds what is out of range to zero or infinity */
    return stop;
}

/* Checks the rules that JSON adds to decimal_parse(). A short number is finished on the way: its
 * digits and the power of ten are exact doubles, so one division rounds correctly. */
INLINED const char *scan(const char *start, const char *end, double *value)
{
    enum { EXACT_DIGITS = 15, SHORT_FRACTION = 8 };
    static const double POWERS[SHORT_FRACTION + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    const char *const first = start + (*start == '-');
    if (!is_digit(*first))
        return scan_not_finite(start, value);
    if (*first == '0' && is_digit(first[1]))
        return NULL;
    uint64_t digits = 0;
    const char *at = first;
    for (; is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    int places = 0;
    if (*at == '.') {
        if (!is_digit(*++at))
            return NULL;
        for (; places < SHORT_FRACTION && is_digit(*at); at++, places++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    }
    if (is_digit(*at) || *at == 'e' || *at == 'E' || at - first > EXACT_DIGITS)
        return scan_long(start, end, value);
    const double size = (double)(int64_t)digits;
    *value = copysign(places ? size / POWERS[places] : size, first == start ? 1 : -1);
    return at;
}

const char *number_scan(const char *at, const char *end, double *value)
{
    return scan(at, end, value);
}

VECTORISED static size_t count_commas(const char *text, size_t size)
{
    enum { BLOCK = 224 }; /* a whole number of vectors whose count fits a byte */
    size_t commas = 0;
    size_t at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        unsigned char found = 0;
        for (int k = 0; k < BLOCK; k++)
            found += text[at + k] == ',';
        commas += found;
    }
    for (; at < size; at++)
        commas += text[at] == ',';
    return commas;
}

/* No array of numbers crosses a quote, and a comma stands between any two numbers. */
static bool pool_cover(struct number_pool *pool, const char *at, const char *end)
{
    if (pool->next && at < pool->covered)
        return true;
    const char *quote = memchr(at, '"', end - at);
    pool->covered = quote ? quote : end;
    pool->next = ARENA_NEW(pool->arena, double, count_commas(at, pool->covered - at) + 1);
    return pool->next != NULL;
}

/* Appends the list that opens at `at` to *next. */
static const char *scan_list(const char *at, const char *end, double **next, bool *finite)
{
    double *out = *next;
    do {
        double value = 0;
        at = skip_space(at + 1);
        at = *at == 'n' ? scan_word(at, "null", number_null(), &value) : scan(at, end, &value);
        if (!at)
            return NULL;
        if (!isfinite(value))
            *finite = false;
        *out++ = value;
        if (*at != ',')
            at = skip_space(at);
    } while (*at == ',');
    *next = out;
    return *at == ']' ? at + 1 : NULL;
}

static const char *scan_table(const char *at, const char *end, double **next, struct numbers *out)
{
    do {
        const double *row = *next;
        at = skip_space(at + 1);
        at = *at == '[' ? scan_list(at, end, next, &out->finite) : NULL;
        if (!at || (out->rows++ > 0 && *next - row != out->cols))
            return NULL;
        out->cols = (int)(*next - row);
        at = skip_space(at);
    } while (*at == ',');
    return *at == ']' ? at + 1 : NULL;
}

const char *numbers_scan(const char *at, const char *end, struct number_pool *pool,
                         struct numbers *out)
{
    const char first = *skip_space(at + 1);
    if (first == '{' || first == '"' || first == ']' || !pool_cover(pool, at, end))
        return NULL;
    double *next = pool->next;
    *out = (struct numbers){.rank = first == '[' ? 2 : 1, .values = next, .finite = true};
    if (out->rank == 2) {
        at = scan_table(at, end, &next, out);
    } else {
        at = scan_list(at, end, &next, &out->finite);
        out->rows = 1;
        out->cols = (int)(next - out->values);
    }
    if (at)
        pool->next = next;
    return at;
}
