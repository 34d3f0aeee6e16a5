/* The daemon's log, on standard error. */
#pragma once

/* Writes one line. Control characters become '?', so that no text can forge another line. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
