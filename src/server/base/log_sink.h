/* Takes the log's lines to standard error. */
#pragma once

#include <stddef.h>

void log_sink_write(const char *line, size_t size);
