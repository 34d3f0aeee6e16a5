/* Exact conversion between doubles and text by the C++ library, five times faster than libc's. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { DECIMAL_MAX_LENGTH = 24 };

/* Returns the end of the number, or NULL if there is none or a double cannot hold it. */
const char *decimal_parse(const char *first, const char *last, double *value);

/* Writes the shortest text that reads back as value, without a NUL, and returns its end. */
char *decimal_print(char *out, double value);

#ifdef __cplusplus
}
#endif
