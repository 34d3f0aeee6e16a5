/* Numbers and dates as people write them. Both have two conventions, and some texts fit either. */
#pragma once

#include "server/tables/cell.h"

enum { DECIMAL_POINT, DECIMAL_COMMA };
enum { DAY_FIRST, MONTH_FIRST };

struct quantity {
    double value[2];  /* under each convention; NAN if the text does not fit it */
    const char *unit; /* a currency sign, "%", or NULL */
};

/* False if the cell fits neither convention. */
typedef bool quantity_parser(struct text cell, struct quantity *out);

/* With any grouping of thousands, a currency, or parentheses for a minus. 12% is 0.12. */
bool number_parse(struct text cell, struct quantity *out);

/* In days since 1970. A time without a zone is taken for UTC. */
bool date_parse(struct text cell, struct quantity *out);

enum { DATE_SIZE = 48 };

/* In ISO 8601, with the time only if it is not midnight. */
void date_print(double days, char out[DATE_SIZE]);

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}
