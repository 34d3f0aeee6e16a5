#include "server/http/guard.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

void headers_note(struct headers *headers, const char *name, const char *value)
{
    if (strcasecmp(name, "Host") == 0) {
        headers->host = value;
    } else if (strcasecmp(name, "Content-Length") == 0) {
        headers->content_length = strtoull(value, NULL, 10);
        headers->length_headers++;
    } else if (strcasecmp(name, "Transfer-Encoding") == 0) {
        headers->transfer_encoding = value;
        headers->length_headers++;
    } else if (strcasecmp(name, "Content-Type") == 0) {
        headers->content_type = value;
    } else if (strcasecmp(name, "Content-Encoding") == 0) {
        headers->content_encoding = value;
    } else if (strcasecmp(name, "Origin") == 0) {
        headers->origin = value;
    } else if (strcasecmp(name, "Expect") == 0) {
        headers->expect = value;
    } else if (strcasecmp(name, "Prefer") == 0) {
        headers->respond_async |= prefers(value, "respond-async");
    } else if (strcasecmp(name, "Idempotency-Key") == 0) {
        headers->idempotency_key = value;
    }
}

bool host_is_loopback(const char *host)
{
    const bool bracketed = *host == '[';
    const char *start = host + bracketed;
    char name[INET6_ADDRSTRLEN];
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start, bracketed ? "]" : ":"), start);
    struct in6_addr six;
    struct in_addr four;
    if (bracketed)
        return inet_pton(AF_INET6, name, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
    if (inet_pton(AF_INET, name, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(name, "localhost") == 0;
}

enum error_code guard_framing(const struct headers *headers, struct failure *failure)
{
    const char *encoding = headers->transfer_encoding;
    if (headers->length_headers > 1 || (encoding && strcasecmp(encoding, "chunked") != 0))
        return failure_set(failure, FAILURE_UNREADABLE, "",
                           "The body's length is ambiguous. Send one Content-Length, or "
                           "Transfer-Encoding: chunked alone.");
    return ERR_NONE;
}

static bool is_own_origin(const char *origin, const char *host)
{
    const char *separator = strstr(origin, "://");
    return host && separator && strcasecmp(separator + strlen("://"), host) == 0;
}

enum error_code guard_caller(const struct headers *headers, bool loopback, struct failure *failure)
{
    if (loopback && headers->host && !host_is_loopback(headers->host))
        return failure_set(
            failure, FAILURE_FORBIDDEN, "",
            "This daemon listens on loopback, and \"%.100s\" is not its name. Call it as "
            "localhost or 127.0.0.1.",
            headers->host);
    if (headers->origin && !is_own_origin(headers->origin, headers->host))
        return failure_set(
            failure, FAILURE_FORBIDDEN, "",
            "Web pages from \"%.100s\" may not call this daemon. Call it from your server.",
            headers->origin);
    return ERR_NONE;
}

enum error_code guard_media_type(const struct headers *headers, struct failure *failure)
{
    /* Any other type is taken for JSON, since curl -d and fetch() label it as a form or as text. */
    static const char *const OTHER_FORMATS[] = {"text/csv", "text/x-libsvm", "multipart/", NULL};
    const char *encoding = headers->content_encoding;
    if (encoding && *encoding && strcasecmp(encoding, "identity") != 0)
        return failure_set(
            failure, FAILURE_MEDIA_TYPE, "",
            "Content-Encoding \"%.40s\" is not accepted. Send the body uncompressed.", encoding);
    for (const char *const *other = OTHER_FORMATS; headers->content_type && *other; other++)
        if (strncasecmp(headers->content_type, *other, strlen(*other)) == 0)
            return failure_set(
                failure, FAILURE_MEDIA_TYPE, "",
                "Content-Type \"%.40s\" is not accepted. Send JSON as the whole body.",
                headers->content_type);
    return ERR_NONE;
}
