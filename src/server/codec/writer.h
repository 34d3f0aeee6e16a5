/* Writes JSON straight into a buffer, since cJSON's printer changes doubles. Commas place
 * themselves, and a lack of memory shows in buffer_status(). */
#pragma once

#include "server/base/buffer.h"

struct writer {
    struct buffer *out;
    bool packed; /* vectors and matrices are written in base64, as the store keeps them */
    bool after_value;
};

void write_open(struct writer *writer, char bracket);
void write_close(struct writer *writer, char bracket);

/* Returns the writer, for its value: write_bool(write_key(writer, "store"), true). */
struct writer *write_key(struct writer *writer, const char *key);

void write_string(struct writer *writer, const char *text); /* bad UTF-8 becomes U+FFFD */
void write_bool(struct writer *writer, bool value);

/* Reads back bit for bit. Whole numbers look like integers, and what is not finite is null. */
void write_number(struct writer *writer, double value);

/* The same into DECIMAL_MAX_LENGTH bytes, without a NUL. Returns the end. */
char *number_print(char *at, double value);

void write_numbers(struct writer *writer, const double *values, size_t count);
void write_integers(struct writer *writer, const int *values, size_t count);
void write_base64(struct writer *writer, const void *bytes, size_t count);

/* A value, or members of an object, that is JSON already. */
void write_raw(struct writer *writer, const char *json);
