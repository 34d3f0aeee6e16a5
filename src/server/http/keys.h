/* The API keys, of which only digests are kept. Any thread may call. */
#pragma once

#include "server/base/failure.h"
#include "server/base/owner.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { KEY_DIGEST_SIZE = 32 };

struct key {
    char owner[OWNER_SIZE];
    uint8_t digest[KEY_DIGEST_SIZE];
};

struct key_list {
    struct key *items;
    int count;
};

struct keys {
    const char *path;     /* NULL if callers need no key */
    atomic_uint loads;    /* rises when the list is replaced */
    pthread_mutex_t lock; /* of the list */
    struct key_list list;
};

/* Reads the file, which must hold a key. path may be NULL. Destroy the keys either way. */
enum error_code keys_init(struct keys *keys, const char *path, struct failure *failure);
void keys_destroy(struct keys *keys);

/* Reads the file again. After a failure the old keys hold. No failure quotes the file. */
enum error_code keys_reload(struct keys *keys, struct failure *failure);

/* Finds the key that an Authorization header carries. The header may be NULL. */
enum error_code keys_identify(struct keys *keys, const char *authorization, struct key *key,
                              struct failure *failure);

/* Whether a key that was identified earlier still belongs to the same owner. */
bool keys_still_hold(struct keys *keys, const struct key *key);
