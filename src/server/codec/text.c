#include "server/codec/text.h"

#include "core/base/simd.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

INLINED bool needs_a_look(unsigned char c)
{
    return (c < 0x20) | (c >= 0x80) | (c == '"') | (c == '\\');
}

VECTORISED static const char *skip_plain_blocks(const char *at, const char *end)
{
    enum { BLOCK = 128 };
    for (; end - at >= BLOCK; at += BLOCK) {
        unsigned char found = 0;
        for (int k = 0; k < BLOCK; k++)
            found |= needs_a_look(at[k]);
        if (found)
            break;
    }
    return at;
}

static const char *skip_plain(const char *at, const char *end)
{
    enum { SHORT = 32 };
    for (size_t run = 1; !needs_a_look(*at); run++)
        at = run == SHORT ? skip_plain_blocks(at + 1, end) : at + 1;
    return at;
}

/* The value of \uXXXX, or -1. */
static long code_unit(const char *at)
{
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int k = 0; k < 4; k++) {
        if (!isxdigit((unsigned char)at[2 + k]))
            return -1;
        digits[k] = at[2 + k];
    }
    return strtol(digits, NULL, 16);
}

static const char *pass_escape(const char **at)
{
    enum { UNIT = 6, PAIR = 12, HIGH = 0xd800, LOW = 0xdc00, PAYLOAD = 0x3ff };
    if ((*at)[1] && strchr("\"\\/bfnrt", (*at)[1])) {
        *at += 2;
        return NULL;
    }
    const long unit = code_unit(*at);
    if (unit < 0)
        return "this is not one of JSON's escapes; write a backslash as \\\\";
    if (unit == 0)
        return "a string may not hold \\u0000; remove it";
    const long half = unit & ~PAYLOAD;
    if (half == LOW || (half == HIGH && (code_unit(*at + UNIT) & ~PAYLOAD) != LOW))
        return "this is half of a surrogate pair; send whole characters";
    *at += half == HIGH ? PAIR : UNIT;
    return NULL;
}

static const char *pass_character(const char **at, const char *end)
{
    if (*at == end)
        return "the text ends inside a string; close it with a double quote";
    if ((unsigned char)**at < 0x20)
        return "a string holds a line break or control character; close the string, or escape it";
    ucs4_t character = 0;
    const int length = u8_mbtoucr(&character, (const uint8_t *)*at, end - *at);
    if (length < 0)
        return "this is not UTF-8; save the text as UTF-8";
    *at += length;
    return NULL;
}

struct string_scan string_scan(const char *at, const char *end)
{
    struct string_scan scan = {.stop = at + 1};
    while (!scan.fault) {
        scan.stop = skip_plain(scan.stop, end);
        if (*scan.stop == '"') {
            scan.stop++;
            break;
        }
        scan.escaped |= *scan.stop == '\\';
        scan.fault = *scan.stop == '\\' ? pass_escape(&scan.stop) : pass_character(&scan.stop, end);
    }
    return scan;
}

bool text_equals(struct text text, const char *word)
{
    return text.size == strlen(word) && memcmp(text.data, word, text.size) == 0;
}

int text_excerpt(struct text text)
{
    enum { LONGEST = 60 };
    return text.size < LONGEST ? (int)text.size : LONGEST;
}

char *text_keep(struct text text, struct arena *arena)
{
    char *copy = ARENA_NEW(arena, char, text.size + 1);
    if (copy) {
        memcpy(copy, text.data, text.size);
        copy[text.size] = '\0';
    }
    return copy;
}
