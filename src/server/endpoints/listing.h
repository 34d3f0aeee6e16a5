/* What the listings of models and of jobs have in common: pages and cursors. */
#pragma once

#include "server/endpoints/endpoint.h"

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

/* filter is as in struct store_page. */
enum error_code listing_fill(const struct paged_table *table, const char *filter,
                             struct paging paging, const struct call *call,
                             struct listing *listing);
