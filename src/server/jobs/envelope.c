#include "server/jobs/envelope.h"

#include <stdio.h>
#include <stdlib.h>

static void write_line(const char *text, struct buffer *out)
{
    for (; *text; text++) {
        char escape[sizeof "%00"];
        if (*text >= ' ' && *text <= '~' && *text != '%')
            buffer_append(out, text, 1);
        else
            buffer_append(out, escape, snprintf(escape, sizeof escape, "%%%02x", (uint8_t)*text));
    }
    buffer_append(out, "\n", 1);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct parameter *)left)->name, ((const struct parameter *)right)->name);
}

void envelope_write(const struct request *request, struct buffer *out)
{
    const int count = request->parameter_count;
    if (request->media.form == FORM_JSON && count == 0)
        return;
    struct parameter sorted[MAX_PARAMETERS];
    for (int k = 0; k < count; k++)
        sorted[k] = request->parameters[k];
    qsort(sorted, count, sizeof *sorted, compare_names);
    write_line(FORM_MEDIA_TYPES[request->media.form], out);
    for (int k = 0; k < count; k++) {
        write_line(sorted[k].name, out);
        write_line(sorted[k].value, out);
    }
}

/* A buffer has room for a NUL after its contents. */
static const char *take_line(char **at, const char *end)
{
    char *line = *at, *out = line;
    for (; *at < end && **at != '\n'; ++*at) {
        const bool escaped = **at == '%' && end - *at > 2;
        *out++ = (char)(escaped ? strtol((char[]){(*at)[1], (*at)[2], '\0'}, NULL, 16) : **at);
        *at += escaped ? 2 : 0;
    }
    *at += *at < end;
    *out = '\0';
    return line;
}

void envelope_open(struct envelope *envelope, struct request *request)
{
    if (envelope->text.size == 0)
        return;
    char *at = envelope->text.data;
    const char *end = at + envelope->text.size;
    request->media = media_parse(take_line(&at, end));
    request->parameters = envelope->parameters;
    while (at < end && request->parameter_count < MAX_PARAMETERS) {
        struct parameter *parameter = &envelope->parameters[request->parameter_count++];
        parameter->name = take_line(&at, end);
        parameter->value = take_line(&at, end);
    }
}
