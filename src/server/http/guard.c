#include "server/http/guard.h"

#include <string.h>
#include <strings.h>

enum error_code guard_framing(const struct headers *headers, struct failure *failure)
{
    const char *encoding = headers->transfer_encoding;
    if (headers->length_headers > 1 || (encoding && strcasecmp(encoding, "chunked") != 0))
        return failure_set(failure, FAILURE_UNREADABLE, "",
                           "The body's length is ambiguous. Send one Content-Length, or "
                           "Transfer-Encoding: chunked alone.");
    if (headers->repeated)
        return failure_set(failure, FAILURE_UNREADABLE, "",
                           "The header %s came more than once. Send one.", headers->repeated);
    return ERR_NONE;
}

bool body_is_gzip(const struct headers *headers)
{
    const char *encoding = headers->content_encoding;
    return encoding && (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "x-gzip") == 0);
}

enum error_code guard_media_type(const struct headers *headers, struct failure *failure)
{
    /* Any other type is taken for JSON, since curl -d and fetch() label it as a form or as text. */
    static const char *const OTHER_FORMATS[] = {"text/csv", "text/x-libsvm", "multipart/", NULL};
    const char *encoding = headers->content_encoding;
    if (encoding && *encoding && strcasecmp(encoding, "identity") != 0 && !body_is_gzip(headers))
        return failure_set(
            failure, FAILURE_MEDIA_TYPE, "",
            "Content-Encoding \"%.40s\" is not accepted. Send the body plain or in gzip.",
            encoding);
    for (const char *const *other = OTHER_FORMATS; headers->content_type && *other; other++)
        if (strncasecmp(headers->content_type, *other, strlen(*other)) == 0)
            return failure_set(
                failure, FAILURE_MEDIA_TYPE, "",
                "Content-Type \"%.40s\" is not accepted. Send JSON as the whole body.",
                headers->content_type);
    return ERR_NONE;
}
