/* The daemon's log: one JSON object on each line of standard error. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Between these two a thread does the writing, so a reader that stalls holds up no request. Lines
 * that find no room are dropped and counted. */
void log_start(void);
void log_stop(void);
uint64_t log_dropped_lines(void);

/* A record whose event is "message". */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Why the daemon does not start, as one line of plain text for whoever started it. */
void log_fatal(const char *message);

enum { LOG_LINE_SIZE = 2048 };

/* It takes no memory from the heap. What does not fit is cut short, and stays JSON. */
struct log_record {
    size_t size;
    char text[LOG_LINE_SIZE];
};

void log_begin(struct log_record *record, const char *event);
void log_text(struct log_record *record, const char *key, const char *value); /* NULL is left out */
void log_count(struct log_record *record, const char *key, uint64_t value);
void log_seconds(struct log_record *record, const char *key, double value);
void log_end(struct log_record *record);
