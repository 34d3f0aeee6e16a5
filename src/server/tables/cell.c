#include "server/tables/cell.h"

#include <strings.h>

enum { SHORT = 8 };

/* In lower case and padded with NULs, so that a comparison is one instruction. */
typedef char short_word[SHORT];

size_t space_at(const char *at, const char *end)
{
    /* No-break, thin and narrow spaces, the one of zero width, and the byte order mark. */
    static const char *const WIDE[] = {"\u00a0", "\u2009", "\u202f", "\u3000", "\u200b", "\ufeff"};
    if (at >= end || (signed char)*at > ' ')
        return 0;
    if ((signed char)*at >= 0)
        return 1;
    for (size_t k = 0; k < sizeof WIDE / sizeof *WIDE; k++) {
        const size_t size = strlen(WIDE[k]);
        if ((size_t)(end - at) >= size && memcmp(at, WIDE[k], size) == 0)
            return size;
    }
    return 0;
}

struct text text_trim_slowly(struct text text)
{
    const char *at = text.data, *end = at + text.size;
    for (size_t size = 0; (size = space_at(at, end));)
        at += size;
    while (end > at) {
        const char *last = end - 1;
        while (last > at && (*last & 0xc0) == 0x80)
            last--;
        if (!space_at(last, end))
            break;
        end = last;
    }
    return (struct text){at, end - at};
}

static inline int place_among(struct text cell, const short_word *words, int count)
{
    short_word lower = "";
    if (cell.size >= SHORT)
        return -1;
    for (size_t k = 0; k < cell.size; k++) {
        const char c = cell.data[k];
        lower[k] = (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
    }
    for (int k = 0; k < count; k++)
        if (memcmp(lower, words[k], SHORT) == 0)
            return k;
    return -1;
}

#define PLACE_AMONG(cell, words) place_among(cell, words, sizeof(words) / sizeof *(words))

/* Such as #DIV/0! or #NAME?, which each language's spreadsheets spell differently. */
static bool is_error_value(struct text cell)
{
    if (cell.size < strlen("#REF!") || *cell.data != '#' || !strchr("!?", cell.data[cell.size - 1]))
        return false;
    for (size_t k = 0; k < cell.size; k++)
        if (cell.data[k] >= 'a' && cell.data[k] <= 'z')
            return false;
    return true;
}

bool cell_is_void(struct text cell)
{
    static const short_word WORDS[] = {"",    "n/a",  "null", "nan", "?",    "<na>",
                                       "\\n", "#n/a", "#na",  "#nv", "#n/d", "#n/b"};
    return PLACE_AMONG(cell, WORDS) >= 0 || is_error_value(cell);
}

bool cell_is_placeholder(struct text cell)
{
    static const short_word WORDS[] = {"na", "n.a.", "none", "nat",    "nil",   "-",
                                       "--", ".",    "..",   "\u2013", "\u2014"};
    return PLACE_AMONG(cell, WORDS) >= 0 || cell_is_void(cell);
}

int cell_truth(struct text cell, bool loosely)
{
    enum { STRICT = 10 };
    static const short_word WORDS[] = {"false", "true", "no",     "yes",  "falsch", "wahr",
                                       "faux",  "vrai", "onwaar", "waar", "0",      "1",
                                       "off",   "on",   "n",      "y",    "f",      "t"};
    const int place = PLACE_AMONG(cell_untagged(cell), WORDS);
    return place < 0 || (place >= STRICT && !loosely) ? NO_TRUTH : place % 2;
}

static bool ends_in(struct text cell, const char *word)
{
    const size_t size = strlen(word);
    return cell.size >= size && strncasecmp(cell.data + cell.size - size, word, size) == 0;
}

enum summary cell_summary(struct text cell)
{
    static const short_word TOTALS[] = {"total",  "totals", "sum",  "summe", "gesamt",
                                        "totale", "totaal", "suma", "summa"};
    static const short_word STATISTICS[] = {"average", "mean", "avg", "median", "count",
                                            "min",     "max",  "std", "stdev"};
    if (cell.size == 0 || (unsigned char)*cell.data < 'A')
        return NO_SUMMARY;
    if (cell.data[cell.size - 1] == ':')
        cell = text_trim((struct text){cell.data, cell.size - 1});
    if (ends_in(cell, " total") || ends_in(cell, "subtotal") || PLACE_AMONG(cell, TOTALS) >= 0)
        return SUMMARY_TOTAL;
    return PLACE_AMONG(cell, STATISTICS) >= 0 ? SUMMARY_STATISTIC : NO_SUMMARY;
}
