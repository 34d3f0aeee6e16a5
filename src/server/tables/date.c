#include "server/tables/quantity.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

enum { DAY = 86400, LONGEST_DATE = 64, CENTURY_PIVOT = 69 /* as in strptime() */ };

static const char *const MONTHS[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* A number, or with no digits the name of a month. */
struct part {
    int value, digits;
};

static struct part scan_digits(const char **at)
{
    struct part part = {0};
    for (; is_digit(**at) && part.digits < 5; ++*at, part.digits++)
        part.value = 10 * part.value + (**at - '0');
    return part;
}

/* The place, from 1, of the name that at least three letters begin; otherwise 0. */
static int scan_name(const char **at, const char *const *names)
{
    size_t length = 0;
    while (is_letter((*at)[length]))
        length++;
    for (int k = 0; length >= 3 && names[k]; k++)
        if (strncasecmp(*at, names[k], length) == 0) {
            *at += length;
            return k + 1;
        }
    return 0;
}

static bool skip(const char **at, const char *word)
{
    const size_t length = strlen(word);
    if (!**at || strncasecmp(*at, word, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool scan_part(const char **at, struct part *part)
{
    *part = scan_digits(at);
    if (part->digits == 0)
        return (part->value = scan_name(at, MONTHS)) > 0;
    if (is_letter(**at))
        (void)(skip(at, "st") || skip(at, "nd") || skip(at, "rd") || skip(at, "th"));
    return part->digits <= 2 || part->digits == 4;
}

/* The seconds by which the zone is ahead of UTC. */
static int scan_zone(const char **at)
{
    *at += strspn(*at, " ");
    (void)(skip(at, "Z") || skip(at, "UTC") || skip(at, "GMT"));
    if ((**at != '+' && **at != '-') || !is_digit((*at)[1]))
        return 0;
    const int sign = *(*at)++ == '-' ? -1 : 1;
    const struct part first = scan_digits(at);
    if (first.digits > 2)
        return sign * (first.value / 100 * 3600 + first.value % 100 * 60);
    return sign * (first.value * 3600 + (skip(at, ":") ? scan_digits(at).value * 60 : 0));
}

/* The seconds that the rest of a date adds to it, or NAN if that is no time of day. */
static double seconds_of(const char *at)
{
    if (!*at)
        return 0;
    at += *at == 'T' ? 1 : strspn(at, ", ");
    struct part hour = scan_digits(&at);
    const struct part minute = skip(&at, ":") ? scan_digits(&at) : (struct part){0};
    double second = skip(&at, ":") ? scan_digits(&at).value : 0;
    if (skip(&at, ".") || skip(&at, ","))
        for (int place = 1; is_digit(*at); at++, place++)
            second += (*at - '0') / pow(10, place);
    at += space_at(at, at + strlen(at));
    const bool afternoon = skip(&at, "pm");
    if ((afternoon || skip(&at, "am")) && hour.value <= 12)
        hour.value = hour.value % 12 + 12 * afternoon;
    const int zone = scan_zone(&at);
    if (*at || !hour.digits || hour.value > 24 || minute.digits != 2 || minute.value > 59 ||
        second >= 61)
        return NAN;
    return hour.value * 3600 + minute.value * 60 + second - zone;
}

static double days_of(struct part year, struct part month, struct part day)
{
    static const int BEFORE[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { BEFORE_1970 = 719162 };
    const int century = year.digits == 4 ? 0 : year.value < CENTURY_PIVOT ? 2000 : 1900;
    const int y = year.value + century, m = month.value, past = y - 1;
    const bool leap = y % 4 == 0 && (y % 100 != 0 || y % 400 == 0);
    if (year.digits < 2 || y < 1 || m < 1 || m > 12 || month.digits > 2 || day.digits == 0 ||
        day.digits > 2 || day.value < 1 || day.value > BEFORE[m] - BEFORE[m - 1] + (leap && m == 2))
        return NAN;
    const int before_year = 365 * past + past / 4 - past / 100 + past / 400;
    return before_year - BEFORE_1970 + BEFORE[m - 1] + (leap && m > 2) + day.value - 1;
}

/* 2021-03, 03/2021 or March 2021. */
static double days_of_month(const struct part *parts, char separator)
{
    const bool year_first = parts[0].digits == 4;
    const struct part year = parts[!year_first], month = parts[year_first];
    const bool plain = month.digits == 2 && (separator == '-' || separator == '/');
    if (year.digits != 4 || year.value < 1900 || year.value > 2100 || (month.digits && !plain))
        return NAN;
    return days_of(year, month, (struct part){1, 1});
}

static void days_of_three(const struct part *parts, char separator, double *days)
{
    const bool named = parts[0].digits == 0 || parts[1].digits == 0;
    /* Neither 1 2 2021 nor the version 1.2.10. */
    if (!named && (separator == ' ' || separator == ',' ||
                   (separator == '.' && parts[0].digits + parts[1].digits + parts[2].digits < 6)))
        return;
    const bool year_first = parts[0].digits == 4;
    days[DAY_FIRST] =
        year_first ? days_of(parts[0], parts[1], parts[2]) : days_of(parts[2], parts[1], parts[0]);
    days[MONTH_FIRST] = year_first ? days[DAY_FIRST] : days_of(parts[2], parts[0], parts[1]);
    if (named)
        days[DAY_FIRST] = days[MONTH_FIRST] = days[parts[0].digits ? DAY_FIRST : MONTH_FIRST];
}

bool date_parse(struct text cell, struct quantity *out)
{
    const char *at = cell.data;
    if (cell.size > LONGEST_DATE || cell_tag(cell))
        return false;
    if (is_letter(*at) && scan_name(&at, WEEKDAYS))
        at += strspn(at, ",. ");
    struct part parts[3];
    char separator = '\0';
    int count = 0;
    for (; count < 3 && *at; count++) {
        if (count == 1)
            separator = *at;
        while (count > 0 && (*at == '-' || *at == '/' || *at == '.' || *at == ',' || *at == ' '))
            at++;
        if (!scan_part(&at, &parts[count]))
            return false;
    }
    *out = (struct quantity){.value = {NAN, NAN}};
    if (count == 2)
        out->value[0] = out->value[1] = days_of_month(parts, separator);
    if (count == 3)
        days_of_three(parts, separator, out->value);
    const double time = seconds_of(at) / DAY;
    out->value[0] += time;
    out->value[1] += time;
    return !isnan(out->value[0]) || !isnan(out->value[1]);
}

void date_print(double days, char out[DATE_SIZE])
{
    const double milliseconds = round(days * DAY * 1000);
    const time_t seconds = (time_t)floor(milliseconds / 1000);
    const int fraction = (int)(milliseconds - 1000 * (double)seconds);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t size = strftime(out, DATE_SIZE, "%4Y-%m-%d", &parts);
    if (seconds % DAY == 0 && fraction == 0)
        return;
    size += strftime(out + size, DATE_SIZE - size, "T%H:%M:%S", &parts);
    (void)snprintf(out + size, DATE_SIZE - size, fraction ? ".%03dZ" : "Z", fraction);
}
