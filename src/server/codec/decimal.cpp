#include "server/codec/decimal.h"

#include <charconv>

const char *decimal_parse(const char *first, const char *last, double *value)
{
    const auto result = std::from_chars(first, last, *value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}

char *decimal_print(char *out, double value)
{
    return std::to_chars(out, out + DECIMAL_MAX_LENGTH, value).ptr;
}
