/* The forms of a body, and the encoding of those that are text. */
#pragma once

#include "server/base/buffer.h"
#include "server/base/failure.h"
#include "server/codec/text.h"

enum body_form { FORM_JSON, FORM_CSV, FORM_LIBSVM };

extern const char *const FORM_MEDIA_TYPES[]; /* ends in NULL */

struct media {
    enum body_form form;
    char charset[48]; /* empty for UTF-8 */
};

/* From a Content-Type, which may be NULL. Any type that is not a file's is taken for JSON, since
 * curl -d and fetch() label that as a form or as text. */
struct media media_parse(const char *content_type);

/* Appends the text in UTF-8. */
enum error_code charset_convert(struct text source, const char *charset, struct buffer *out,
                                struct failure *failure);

/* Refuses what is not UTF-8, or has a NUL. */
enum error_code charset_check(struct text source, struct failure *failure);

/* Without the byte order mark that it may start with. */
struct text charset_skip_mark(struct text source);
