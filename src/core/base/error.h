/* Errors as values: a code to branch on, and words for whoever sent the data. */
#pragma once

enum error_code {
    ERR_NONE,
    ERR_INVALID,   /* the input is wrong; struct error says where and why */
    ERR_MEMORY,    /* the arena refused an allocation */
    ERR_CANCELLED, /* the caller withdrew the task */
    ERR_DEADLINE,  /* inside the core only: solvers turn it into STATUS_TIME_LIMIT */
    ERR_PIVOT,     /* inside the core only: a factorisation needs more regularisation */
};

struct error {
    char pointer[160]; /* the path to the culprit, such as "/G/3" */
    char message[512]; /* the cause and the cure */
};

/* Returns from the calling function unless the call gives ERR_NONE. */
#define TRY(call)                              \
    do {                                       \
        const enum error_code tried_ = (call); \
        if (tried_ != ERR_NONE)                \
            return tried_;                     \
    } while (0)

/* Fills *error and returns ERR_INVALID. */
enum error_code error_invalid(struct error *error, const char *pointer, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
