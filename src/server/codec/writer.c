#include "server/codec/writer.h"

#include "server/codec/decimal.h"

#include <math.h>
#include <modp_b64.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistr.h>

/* Room for a token of up to size bytes, after the comma that it may need; NULL if refused. */
static char *begin_token(struct writer *writer, size_t size)
{
    struct buffer *out = writer->out;
    if (out->capacity - out->size <= size + 1 && !buffer_reserve(out, size + 1))
        return NULL;
    if (writer->after_value)
        out->data[out->size++] = ',';
    writer->after_value = true;
    return out->data + out->size;
}

static void end_token(struct writer *writer, const char *end)
{
    writer->out->size = end - writer->out->data;
}

void write_raw(struct writer *writer, const char *json)
{
    char *at = begin_token(writer, strlen(json));
    if (at)
        end_token(writer, stpcpy(at, json));
}

void write_open(struct writer *writer, char bracket)
{
    write_raw(writer, (char[]){bracket, '\0'});
    writer->after_value = false;
}

void write_close(struct writer *writer, char bracket)
{
    writer->after_value = false;
    write_raw(writer, (char[]){bracket, '\0'});
}

struct writer *write_key(struct writer *writer, const char *key)
{
    write_string(writer, key);
    buffer_append(writer->out, ":", 1);
    writer->after_value = false;
    return writer;
}

enum { LONGEST_ESCAPE = 6 };

/* Prints the character at *text and moves past it. */
static char *print_character(char *at, const char **text, const char *end)
{
    const unsigned char first = **text;
    if (first >= 0x80) {
        ucs4_t character = 0;
        *text += u8_mbtouc(&character, (const uint8_t *)*text, end - *text);
        return at + u8_uctomb((uint8_t *)at, character, LONGEST_ESCAPE);
    }
    ++*text;
    if (first < 0x20)
        return at + snprintf(at, LONGEST_ESCAPE + 1, "\\u%04x", first);
    if (first == '"' || first == '\\')
        *at++ = '\\';
    *at++ = (char)first;
    return at;
}

void write_string(struct writer *writer, const char *text)
{
    const char *end = text + strlen(text);
    char *at = begin_token(writer, LONGEST_ESCAPE * (size_t)(end - text) + 2);
    if (!at)
        return;
    *at++ = '"';
    while (text < end)
        at = print_character(at, &text, end);
    *at++ = '"';
    end_token(writer, at);
}

void write_bool(struct writer *writer, bool value)
{
    write_raw(writer, value ? "true" : "false");
}

static char *print_whole(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    uint64_t rest = value < 0 ? -value : value;
    char *end = at + 1;
    for (uint64_t power = 10; power <= rest; power *= 10)
        end++;
    for (char *digit = end; digit > at; rest /= 10)
        *--digit = (char)('0' + rest % 10);
    return end;
}

char *number_print(char *at, double value)
{
    if (!isfinite(value))
        return stpcpy(at, "null");
    if (value == 0 && signbit(value))
        return stpcpy(at, "-0.0"); /* many parsers read -0 as the integer 0 */
    if (fabs(value) <= 0x1p53 && value == (double)(int64_t)value)
        return print_whole(at, (int64_t)value);
    return decimal_print(at, value);
}

void write_number(struct writer *writer, double value)
{
    char *at = begin_token(writer, DECIMAL_MAX_LENGTH);
    if (at)
        end_token(writer, number_print(at, value));
}

void write_numbers(struct writer *writer, const double *values, size_t count)
{
    write_open(writer, '[');
    for (size_t k = 0; k < count; k++)
        write_number(writer, values[k]);
    write_close(writer, ']');
}

void write_integers(struct writer *writer, const int *values, size_t count)
{
    write_open(writer, '[');
    for (size_t k = 0; k < count; k++)
        write_number(writer, values[k]);
    write_close(writer, ']');
}

void write_base64(struct writer *writer, const void *bytes, size_t count)
{
    char *at = begin_token(writer, modp_b64_encode_len(count) + 2);
    if (!at)
        return;
    *at++ = '"';
    at += modp_b64_encode(at, bytes, count);
    *at++ = '"';
    end_token(writer, at);
}
