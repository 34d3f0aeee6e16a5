/* Why a request gets no answer. The server's functions return ERR_INVALID after filling one. */
#pragma once

#include "core/base/error.h"

/* Numbered as in HTTP, so that a failure means the same wherever it is reported. */
enum failure_kind {
    FAILURE_UNREADABLE = 400,
    FAILURE_NO_KEY = 401,
    FAILURE_FORBIDDEN = 403,
    FAILURE_NOT_FOUND = 404,
    FAILURE_METHOD = 405,
    FAILURE_TOO_LARGE = 413,
    FAILURE_MEDIA_TYPE = 415,
    FAILURE_WRONG = 422,
    FAILURE_BUSY = 429,
    FAILURE_INTERNAL = 500,
    FAILURE_UNAVAILABLE = 503,
    FAILURE_STORAGE_FULL = 507,
};

struct failure {
    enum failure_kind kind;
    struct error error;
    long line, column; /* of an unreadable body, from 1; otherwise 0 */
};

/* Fills *failure and returns ERR_INVALID. */
enum error_code failure_set(struct failure *failure, enum failure_kind kind, const char *pointer,
                            const char *format, ...) __attribute__((format(printf, 4, 5)));

enum error_code fail_for_shutdown(struct failure *failure);

/* For when malloc refuses what the budget allows. */
enum error_code fail_for_system_memory(struct failure *failure);
