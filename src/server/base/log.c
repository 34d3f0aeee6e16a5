#include "server/base/log.h"

#include "server/base/log_sink.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistr.h>

/* The margin holds a key with a number, or a character and all that closes the line. */
enum { MARGIN = 80, LONGEST_MESSAGE = 1024, LONGEST_CHARACTER = 4 };

static bool is_full(const struct log_record *record)
{
    return record->size > LOG_LINE_SIZE - MARGIN;
}

static void append(struct log_record *record, const char *text)
{
    record->size = stpcpy(record->text + record->size, text) - record->text;
}

static bool begin_member(struct log_record *record, const char *key)
{
    if (is_full(record))
        return false;
    append(record, ",\"");
    append(record, key);
    append(record, "\":");
    return true;
}

/* Control characters, which could forge a line or steer a terminal, and bad UTF-8 are replaced. */
static void append_character(struct log_record *record, ucs4_t character)
{
    if (character == '"' || character == '\\')
        append(record, "\\");
    if (character < 0x20 || (character >= 0x7f && character < 0xa0) || character == 0x2028 ||
        character == 0x2029)
        character = '?';
    record->size += u8_uctomb((uint8_t *)record->text + record->size, character, LONGEST_CHARACTER);
}

void log_text(struct log_record *record, const char *key, const char *value)
{
    if (!value || !begin_member(record, key))
        return;
    append(record, "\"");
    for (const char *end = value + strlen(value); value < end && !is_full(record);) {
        ucs4_t character = 0;
        value += u8_mbtouc(&character, (const uint8_t *)value, end - value);
        append_character(record, character);
    }
    append(record, "\"");
}

void log_count(struct log_record *record, const char *key, uint64_t value)
{
    if (begin_member(record, key))
        record->size += sprintf(record->text + record->size, "%" PRIu64, value);
}

void log_seconds(struct log_record *record, const char *key, double value)
{
    const uint64_t microseconds = value > 0 ? (uint64_t)(1e6 * value) : 0;
    if (begin_member(record, key))
        record->size += sprintf(record->text + record->size, "%" PRIu64 ".%06" PRIu64,
                                microseconds / 1000000, microseconds % 1000000);
}

void log_begin(struct log_record *record, const char *event)
{
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    record->size = strftime(record->text, sizeof record->text, "{\"time\":\"%Y-%m-%dT%H:%M:%S",
                            gmtime_r(&now.tv_sec, &utc));
    record->size += sprintf(record->text + record->size, ".%03ldZ\"", now.tv_nsec / 1000000);
    log_text(record, "event", event);
}

void log_end(struct log_record *record)
{
    append(record, "}\n");
    log_sink_write(record->text, record->size);
}

void log_line(const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct log_record record;
    log_begin(&record, "message");
    log_text(&record, "message", message);
    log_end(&record);
}

void log_fatal(const char *message)
{
    char line[LONGEST_MESSAGE];
    (void)snprintf(line, sizeof line, "%s", message);
    for (char *at = line; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    (void)fprintf(stderr, "convexd: %s\n", line);
}
