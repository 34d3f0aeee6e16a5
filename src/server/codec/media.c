#include "server/codec/media.h"

#include "core/base/simd.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistr.h>

const char *const FORM_MEDIA_TYPES[] = {[FORM_JSON] = "application/json",
                                        [FORM_CSV] = "text/csv",
                                        [FORM_LIBSVM] = "text/x-libsvm",
                                        NULL};

static bool has_type(const char *content_type, const char *type)
{
    return strcspn(content_type, "; \t") == strlen(type) &&
           strncasecmp(content_type, type, strlen(type)) == 0;
}

struct media media_parse(const char *content_type)
{
    /* Browsers on Windows give a .csv file Excel's type. */
    static const char *const ALSO_CSV[] = {"application/csv", "text/tab-separated-values",
                                           "application/vnd.ms-excel", NULL};
    struct media media = {FORM_JSON, ""};
    if (!content_type)
        return media;
    for (enum body_form form = 0; FORM_MEDIA_TYPES[form]; form++)
        if (has_type(content_type, FORM_MEDIA_TYPES[form]))
            media.form = form;
    for (const char *const *type = ALSO_CSV; *type; type++)
        if (has_type(content_type, *type))
            media.form = FORM_CSV;
    const char *charset = strcasestr(content_type, "charset=");
    if (charset) {
        charset += strlen("charset=");
        charset += *charset == '"';
        (void)snprintf(media.charset, sizeof media.charset, "%.*s", (int)strcspn(charset, "\"; \t"),
                       charset);
    }
    return media;
}

/* before is the UTF-8 up to the fault. */
static enum error_code refuse(struct text before, const char *charset, struct failure *failure)
{
    long line = 1, column = 1;
    for (size_t k = 0; k < before.size; k++) {
        line += before.data[k] == '\n';
        column = before.data[k] == '\n' ? 1 : column + ((before.data[k] & 0xc0) != 0x80);
    }
    failure_set(
        failure, FAILURE_UNREADABLE, "",
        "The text is not %.40s at line %ld, column %ld. Name its encoding, as in "
        "charset=windows-1252 or charset=utf-16, or save it as CSV in UTF-8. A gzipped body "
        "needs Content-Encoding: gzip.",
        charset, line, column);
    failure->line = line;
    failure->column = column;
    return ERR_INVALID;
}

static enum error_code convert(iconv_t converter, struct text source, const char *charset,
                               struct buffer *out, struct failure *failure)
{
    enum { LONGEST_STEP = 64 };
    char *in = (char *)source.data;
    /* The last call, without input, gives out what the converter holds back. */
    for (bool flushed = false; !flushed;) {
        if (!buffer_reserve(out, source.size + LONGEST_STEP))
            return ERR_MEMORY;
        char *at = out->data + out->size;
        size_t room = out->capacity - out->size - 1;
        flushed = source.size == 0;
        const size_t result = iconv(converter, flushed ? NULL : &in, &source.size, &at, &room);
        out->size = at - out->data;
        if (result == (size_t)-1 && errno != E2BIG)
            return refuse((struct text){out->data, out->size}, charset, failure);
    }
    return ERR_NONE;
}

enum error_code charset_convert(struct text source, const char *charset, struct buffer *out,
                                struct failure *failure)
{
    errno = EINVAL; /* a slash would bring in options, such as dropping what does not fit */
    iconv_t converter = strchr(charset, '/') ? NULL : iconv_open("UTF-8", charset);
    if (!converter || (intptr_t)converter == -1)
        return errno != EINVAL ? ERR_MEMORY
                               : failure_set(failure, FAILURE_MEDIA_TYPE, "/charset",
                                             "The charset \"%.40s\" is not known. Send one that "
                                             "iconv -l lists, such as windows-1252 or utf-16.",
                                             charset);
    const enum error_code code = convert(converter, source, charset, out, failure);
    iconv_close(converter);
    return code;
}

/* The bytes at the start, in whole blocks, that are ASCII without a NUL. */
VECTORISED static size_t count_plain(struct text text)
{
    enum { BLOCK = 128 };
    size_t at = 0;
    for (; text.size - at >= BLOCK; at += BLOCK) {
        unsigned char found = 0;
        for (int k = 0; k < BLOCK; k++)
            found |= (signed char)text.data[at + k] <= 0;
        if (found)
            break;
    }
    return at;
}

enum error_code charset_check(struct text source, struct failure *failure)
{
    const size_t plain = count_plain(source);
    if (plain == source.size)
        return ERR_NONE;
    const char *rest = source.data + plain;
    const size_t size = strnlen(rest, source.size - plain);
    const char *fault = (const char *)u8_check((const uint8_t *)rest, size);
    if (!fault && plain + size == source.size)
        return ERR_NONE;
    return refuse((struct text){source.data, (fault ? fault : rest + size) - source.data}, "UTF-8",
                  failure);
}

struct text charset_skip_mark(struct text source)
{
    static const char MARK[] = "\ufeff";
    const size_t size = strncmp(source.data, MARK, strlen(MARK)) == 0 ? strlen(MARK) : 0;
    return (struct text){source.data + size, source.size - size};
}
