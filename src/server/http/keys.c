#include "server/http/keys.h"

#include "server/base/log.h"
#include "server/codec/media.h"
#include "server/http/headers.h"

#include <ctype.h>
#include <errno.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SHORT_KEY_LENGTH = 16 };

_Static_assert(KEY_DIGEST_SIZE == SHA256_DIGEST_LENGTH, "a key's digest is a SHA-256");

static void digest_of(const char *secret, uint8_t digest[KEY_DIGEST_SIZE])
{
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)secret, strlen(secret));
    SHA256Final(digest, &context);
}

/* Looks at every byte of every key, so its time says nothing about how close a guess was. */
static const struct key *find(const struct key_list *list, const uint8_t digest[KEY_DIGEST_SIZE])
{
    const struct key *found = NULL;
    for (int k = 0; k < list->count; k++) {
        unsigned difference = 0;
        for (int byte = 0; byte < KEY_DIGEST_SIZE; byte++)
            difference |= list->items[k].digest[byte] ^ digest[byte];
        found = difference == 0 ? &list->items[k] : found;
    }
    return found;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static bool is_secret(const char *text)
{
    size_t length = 0;
    while (isgraph((unsigned char)text[length]))
        length++;
    return !text[length] && length > 0;
}

/* These two return what is wrong with the line, or NULL. */
static const char *add_key(struct key_list *list, char *line, int number)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return "has no colon. Write name:key";
    *colon = '\0';
    const char *name = trim(line), *secret = trim(colon + 1);
    if (!header_is_plain(name, "._@-", OWNER_SIZE - 1))
        return "has a bad name. Use 1 to 64 letters, digits and . _ @ -";
    if (!is_secret(secret))
        return "has a bad key. Use printable ASCII without spaces";
    struct key key = {0};
    (void)snprintf(key.owner, sizeof key.owner, "%s", strcmp(name, ANONYMOUS) ? name : NO_OWNER);
    digest_of(secret, key.digest);
    if (find(list, key.digest))
        return "repeats an earlier key. Give each line its own";
    struct key *items = reallocarray(list->items, list->count + 1, sizeof key);
    if (!items)
        return "does not fit in memory";
    list->items = items;
    list->items[list->count++] = key;
    if (strlen(secret) < SHORT_KEY_LENGTH)
        log_line("the key on line %d is short enough to guess. Make one with: openssl rand -hex 24",
                 number);
    return NULL;
}

static const char *add_line(struct key_list *list, char *line, size_t size, int number)
{
    if (strlen(line) < size)
        return "has a zero byte, as in UTF-16. Save the file as UTF-8";
    char *text = trim(line + size - charset_skip_mark((struct text){line, size}).size);
    return *text && *text != '#' ? add_key(list, text, number) : NULL;
}

static enum error_code fail_to_read(const char *path, struct failure *failure)
{
    return failure_set(failure, FAILURE_WRONG, "", "Cannot read --api-keys-file %s: %s.", path,
                       strerror(errno));
}

static enum error_code read_list(const char *path, struct key_list *list, struct failure *failure)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_to_read(path, failure);
    char *line = NULL;
    size_t room = 0;
    enum error_code code = ERR_NONE;
    ssize_t size = 0;
    for (int number = 1; code == ERR_NONE && (size = getline(&line, &room, file)) >= 0; number++) {
        const char *fault = add_line(list, line, size, number);
        if (fault)
            code = failure_set(failure, FAILURE_WRONG, "", "Line %d of --api-keys-file %s %s.",
                               number, path, fault);
    }
    if (code == ERR_NONE && !feof(file))
        code = fail_to_read(path, failure);
    free(line);
    (void)fclose(file);
    return code;
}

enum error_code keys_reload(struct keys *keys, struct failure *failure)
{
    struct key_list list = {0};
    const enum error_code code = read_list(keys->path, &list, failure);
    if (code == ERR_NONE) {
        pthread_mutex_lock(&keys->lock);
        const struct key_list old = keys->list;
        keys->list = list;
        keys->loads++;
        pthread_mutex_unlock(&keys->lock);
        list = old;
    }
    free(list.items);
    return code;
}

enum error_code keys_init(struct keys *keys, const char *path, struct failure *failure)
{
    *keys = (struct keys){.path = path, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!path)
        return ERR_NONE;
    TRY(keys_reload(keys, failure));
    if (keys->list.count > 0)
        return ERR_NONE;
    return failure_set(failure, FAILURE_WRONG, "",
                       "--api-keys-file %s holds no key. Write one name:key on each line.", path);
}

void keys_destroy(struct keys *keys)
{
    free(keys->list.items);
}

static bool look_up(struct keys *keys, const uint8_t digest[KEY_DIGEST_SIZE], struct key *key)
{
    pthread_mutex_lock(&keys->lock);
    const struct key *found = find(&keys->list, digest);
    if (found)
        *key = *found;
    pthread_mutex_unlock(&keys->lock);
    return found != NULL;
}

enum error_code keys_identify(struct keys *keys, const char *authorization, struct key *key,
                              struct failure *failure)
{
    static const char SCHEME[] = "Bearer ";
    *key = (struct key){0};
    if (!keys->path)
        return ERR_NONE;
    if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return failure_set(failure, FAILURE_NO_KEY, "",
                           "This daemon needs an API key. Send the header Authorization: Bearer "
                           "KEY.");
    const char *secret = authorization + strlen(SCHEME);
    secret += strspn(secret, " ");
    uint8_t digest[KEY_DIGEST_SIZE];
    digest_of(secret, digest);
    if (look_up(keys, digest, key))
        return ERR_NONE;
    return failure_set(failure, FAILURE_NO_KEY, "",
                       "The key in Authorization is not known. Send it without its name, or ask "
                       "the operator for a new one.");
}

bool keys_still_hold(struct keys *keys, const struct key *key)
{
    struct key now;
    return !keys->path || (look_up(keys, key->digest, &now) && strcmp(now.owner, key->owner) == 0);
}
