/* What the listings of models and of jobs have in common: pages, cursors, and the field
 * types that write the store's entries as they are. */
#pragma once

#include "server/codec/fields.h"
#include "server/store/ids.h"

struct paging {
    const char *after;
    int limit;
};

#define FIELDS_PAGING(record)                                                               \
    FIELD_INTEGER("limit", record, paging.limit, .initial = 100, .range = BETWEEN(1, 1000), \
                  .doc = "The most entries on the page."),                                  \
        FIELD_STRING("after", record, paging.after, .doc = "The previous page's next.")

struct listing {
    struct list entries;
    const char *next;
    char next_text[64];
};

#define FIELDS_LISTING(json_name, entry_schema)                                      \
    FIELD_LIST(json_name, struct listing, entries, .item = &type_object,             \
               .schema = &(entry_schema), .required = true, .doc = "Newest first."), \
        FIELD_STRING("next", struct listing, next,                                   \
                     .doc = "Present if there are more: send it as the parameter after.")

/* A cursor holds the last entry's place in the order, so it outlives that entry. */
enum error_code cursor_read(const char *cursor, struct error *error, struct place *after);
void cursor_write(struct listing *listing, int64_t created, const char *id);

/* Microseconds since 1970, written as in RFC 3339. Zero is left out. */
#define FIELD_TIME(...) FIELD_OF(type_time, int64_t, __VA_ARGS__)

#define FIELD_COUNT(...) FIELD_OF(type_count, int64_t, __VA_ARGS__)

/* An array of char that holds a string. */
#define FIELD_CHARACTERS(...) FIELD_OF(type_characters, char *, __VA_ARGS__)

extern const struct field_type type_time, type_count, type_characters;
