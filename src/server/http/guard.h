/* What a request's headers must say of its body before that is read. */
#pragma once

#include "server/base/failure.h"
#include "server/http/headers.h"

/* Refuses a request that a gateway might read differently, such as one whose end is ambiguous. */
enum error_code guard_framing(const struct headers *headers, struct failure *failure);

/* Refuses a type or an encoding that the route does not read. */
enum error_code guard_media_type(const struct headers *headers, bool takes_files,
                                 struct failure *failure);

bool body_is_gzip(const struct headers *headers);
