/* The ids of models, jobs and runners, and the clock that orders them. */
#pragma once

#include "server/base/owner.h"

#include <stdint.h>

enum { ID_SIZE = 33 }; /* with the NUL */

/* 128 random bits in hexadecimal, so that none can be guessed. */
void id_create(char id[ID_SIZE]);

/* A model or a job as a caller names it. One of another owner counts as unknown. */
struct owned_id {
    const char *owner, *id;
};

/* Microseconds since 1970, on this machine's clock. */
int64_t microseconds_now(void);
