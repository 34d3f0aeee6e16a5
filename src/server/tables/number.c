#include "server/codec/decimal.h"
#include "server/codec/numbers.h"
#include "server/tables/quantity.h"

#include <math.h>

enum { LONGEST_NUMBER = 100 };

/* A spelling, and the unit that it stands for where that is another. Longer ones come first. */
static const char *const UNITS[][2] = {
    {"%"},        {"US$", "$"}, {"R$"}, {"A$"},       {"C$"}, {"$"},        {"USD", "$"},
    {"€"},        {"EUR", "€"}, {"£"},  {"GBP", "£"}, {"¥"},  {"JPY", "¥"}, {"₹"},
    {"INR", "₹"}, {"CHF"},      {"kr"}, {"zł"},       {"Kč"}, {"₩"},        {"₽"},
    {"₺"},        {"₪"},        {"₫"},  {"₴"},        {"₦"},  {"₱"},        {"฿"},
};

/* Takes a word, and the spaces beside it, off one end of the text. */
static bool strip(struct text *text, const char *word, bool from_end)
{
    const size_t size = strlen(word);
    if (text->size < size ||
        memcmp(text->data + (from_end ? text->size - size : 0), word, size) != 0)
        return false;
    *text = text_trim((struct text){text->data + (from_end ? 0 : size), text->size - size});
    return true;
}

/* Returns -1 or 1, or 0 if there is no sign. */
static int strip_sign(struct text *text)
{
    if (text->size > 2 && text->data[0] == '(' && text->data[text->size - 1] == ')')
        return strip(text, "(", false) && strip(text, ")", true) ? -1 : 0;
    if (strip(text, "-", false) || strip(text, "\u2212", false) || strip(text, "\u2013", false))
        return -1;
    return strip(text, "+", false) ? 1 : 0;
}

static const char *strip_unit(struct text *text)
{
    if (text->size == 0 || (is_digit(text->data[0]) && is_digit(text->data[text->size - 1])))
        return NULL;
    for (size_t k = 0; k < sizeof UNITS / sizeof *UNITS; k++)
        if (strip(text, UNITS[k][0], false) || strip(text, UNITS[k][0], true))
            return UNITS[k][1] ? UNITS[k][1] : UNITS[k][0];
    return NULL;
}

/* The bytes of the mark between two groups of digits at `at`, or 0. */
static size_t grouping_at(const char *at, const char *end, char decimal)
{
    if (*at == '\'' || *at == (decimal == '.' ? ',' : '.'))
        return 1;
    return end - at >= 3 && memcmp(at, "\u2019", 3) == 0 ? 3 : space_at(at, end);
}

/* Copies the digits before the decimal mark. The last group has three, and those before it three
 * or, as in India, two. Returns their end, or NULL if they are grouped otherwise. */
static const char *copy_whole_part(const char *at, const char *end, char decimal, char **out)
{
    const char first = *at;
    int run = 0, groups = 0;
    for (size_t mark = 0; at < end; at += mark) {
        if (is_digit(*at)) {
            *(*out)++ = *at;
            run++;
            mark = 1;
            continue;
        }
        mark = grouping_at(at, end, decimal);
        if (!mark)
            break;
        if (run > 3 || run < (groups ? 2 : 1) || first == '0')
            return NULL;
        groups++;
        run = 0;
    }
    return groups && run != 3 ? NULL : at;
}

static double magnitude(struct text text, char decimal, bool percent)
{
    char plain[LONGEST_NUMBER + sizeof "e-2"], *out = plain;
    const char *end = text.data + text.size;
    const char *at = copy_whole_part(text.data, end, decimal, &out);
    if (!at)
        return NAN;
    if (at < end && *at == decimal)
        for (*out++ = '.', at++; at < end && is_digit(*at);)
            *out++ = *at++;
    if (out == plain || (at < end && (percent || (*at | 0x20) != 'e')))
        return NAN;
    out = percent ? stpcpy(out, "e-2") : mempcpy(out, at, end - at);
    double value = 0;
    return decimal_parse(plain, out, &value) == out ? value : NAN;
}

/* Most cells are numbers as JSON has them. Of those, only such as 1.234 fit both conventions. */
static bool parse_plain(struct text cell, struct quantity *out)
{
    const struct text text = cell_untagged(cell);
    const char *end = text.data + text.size, *first = text.data + (*text.data == '-');
    double value = 0;
    if (!is_digit(*first) || number_scan(text.data, end, &value) != end || !isfinite(value))
        return false;
    const char *mark = first;
    while (is_digit(*mark))
        mark++;
    *out = (struct quantity){.value = {value, value}};
    if (*mark != '.' || cell_tag(cell))
        return true;
    const bool grouped = end - mark == 4 && mark - first <= 3 && *first != '0' &&
                         is_digit(mark[2]) && is_digit(mark[3]);
    out->value[DECIMAL_COMMA] = grouped ? round(value * 1000) : NAN;
    return true;
}

bool number_parse(struct text cell, struct quantity *out)
{
    if (parse_plain(cell, out))
        return true;
    if (cell.size > LONGEST_NUMBER || cell_tag(cell) || !strpbrk(cell.data, "0123456789"))
        return false;
    int sign = is_digit(*cell.data) ? 0 : strip_sign(&cell);
    out->unit = strip_unit(&cell);
    if (out->unit && !sign)
        sign = strip_sign(&cell);
    if (!sign && strip(&cell, "-", true)) /* as accounting systems write it */
        sign = -1;
    if (cell.size == 0)
        return false;
    const bool percent = out->unit && *out->unit == '%';
    out->value[DECIMAL_POINT] = (sign ? sign : 1) * magnitude(cell, '.', percent);
    out->value[DECIMAL_COMMA] = (sign ? sign : 1) * magnitude(cell, ',', percent);
    return !isnan(out->value[DECIMAL_POINT]) || !isnan(out->value[DECIMAL_COMMA]);
}
