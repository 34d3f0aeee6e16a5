#include "server/http/headers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define AT(member) offsetof(struct headers, member)

static const struct {
    const char *name;
    size_t offset;
    bool once; /* a gateway might read another of several than we do */
} TEXT_HEADERS[] = {
    {"Host", AT(host), true},
    {"Origin", AT(origin), true},
    {"Authorization", AT(authorization), true},
    {"Content-Encoding", AT(content_encoding), true},
    {"Content-Type", AT(content_type), false},
    {"Expect", AT(expect), false},
    {"Idempotency-Key", AT(idempotency_key), false},
    {"If-None-Match", AT(if_none_match), false},
    {"X-Request-Id", AT(request_id), false},
    {"X-Forwarded-Host", AT(forwarded_host), false},
    {"X-Forwarded-Prefix", AT(forwarded_prefix), false},
    {"Sec-Fetch-Site", AT(fetch_site), false},
    {"Access-Control-Request-Method", AT(preflight_method), false},
    {"Access-Control-Request-Headers", AT(preflight_headers), false},
};

/* A Prefer header is a list with commas, whose items may have values and parameters (RFC 7240). */
static bool prefers(const char *list, const char *preference)
{
    for (const char *item = list; *item; item += strcspn(item, ",")) {
        item += strspn(item, ", \t");
        const size_t length = strcspn(item, ",;= \t");
        if (length == strlen(preference) && strncasecmp(item, preference, length) == 0)
            return true;
    }
    return false;
}

/* Blanks after a value are no part of it (RFC 9110, 5.5), but libmicrohttpd keeps them. The value
 * lies in the connection's own buffer, so it can be cut short there. */
static const char *without_last_blanks(const char *value)
{
    for (char *end = strchr(value, '\0'); end > value && isblank((unsigned char)end[-1]);)
        *--end = '\0';
    return value;
}

static void note_text(struct headers *headers, const char *name, const char *value)
{
    for (size_t k = 0; k < sizeof TEXT_HEADERS / sizeof *TEXT_HEADERS; k++) {
        if (strcasecmp(name, TEXT_HEADERS[k].name) != 0)
            continue;
        const char **member = (const char **)((char *)headers + TEXT_HEADERS[k].offset);
        if (*member && TEXT_HEADERS[k].once)
            headers->repeated = TEXT_HEADERS[k].name;
        *member = without_last_blanks(value);
        return;
    }
}

void headers_note(struct headers *headers, const char *name, const char *value)
{
    if (strcasecmp(name, "Content-Length") == 0) {
        headers->content_length = strtoull(value, NULL, 10);
        headers->length_headers++;
    } else if (strcasecmp(name, "Transfer-Encoding") == 0) {
        headers->transfer_encoding = value;
        headers->length_headers++;
    } else if (strcasecmp(name, "Prefer") == 0) {
        headers->respond_async |= prefers(value, "respond-async");
        headers->packed |= prefers(value, "packed");
    } else if (strpbrk(name, " \t")) {
        headers->misnamed = name;
    } else {
        note_text(headers, name, value);
    }
}

bool header_is_plain(const char *text, const char *others, size_t longest)
{
    if (!text)
        return false;
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr(others, text[length])))
        length++;
    return !text[length] && length > 0 && length <= longest;
}
