#include "server/http/guard.h"

#include "server/codec/media.h"

#include <string.h>
#include <strings.h>

enum error_code guard_framing(const struct headers *headers, struct failure *failure)
{
    const char *encoding = headers->transfer_encoding;
    if (headers->length_headers > 1 || (encoding && strcasecmp(encoding, "chunked") != 0))
        return failure_set(failure, FAILURE_UNREADABLE, "",
                           "The body's length is ambiguous. Send one Content-Length, or "
                           "Transfer-Encoding: chunked alone.");
    if (headers->misnamed)
        return failure_set(
            failure, FAILURE_UNREADABLE, "",
            "The header name \"%.60s\" has a blank. Put the colon right after the name.",
            headers->misnamed);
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

enum error_code guard_media_type(const struct headers *headers, bool takes_files,
                                 struct failure *failure)
{
    const char *encoding = headers->content_encoding;
    if (encoding && *encoding && strcasecmp(encoding, "identity") != 0 && !body_is_gzip(headers))
        return failure_set(
            failure, FAILURE_MEDIA_TYPE, "",
            "Content-Encoding \"%.40s\" is not accepted. Send the body plain or in gzip.",
            encoding);
    const char *type = headers->content_type;
    const bool multipart = type && strncasecmp(type, "multipart/", strlen("multipart/")) == 0;
    if (multipart || (!takes_files && media_parse(type).form != FORM_JSON))
        return failure_set(failure, FAILURE_MEDIA_TYPE, "",
                           "Content-Type \"%.40s\" is not accepted. Send JSON%s as the whole body.",
                           type, takes_files ? ", text/csv or text/x-libsvm" : "");
    return ERR_NONE;
}
