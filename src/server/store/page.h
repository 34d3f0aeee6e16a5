/* A page of an owner's models or jobs, from the newest to the oldest. */
#pragma once

#include "server/store/database.h"
#include "server/store/ids.h"

struct store_page {
    const char *owner;
    const char *filter; /* the one value of the filtered column to list, or NULL */
    struct place {
        int64_t created;
        char id[ID_SIZE];
    } after; /* only older ones are listed; it moves on to the page's last entry */
    int limit;
    void *entries; /* room for limit */
    int count;
    bool has_more;
};

struct paged_table {
    const char *sql; /* a PAGE_SQL() */
    size_t entry_size;
    enum error_code (*keep_row)(void *entry, const struct sql_value *columns);
};

#define PAGE_SQL(columns, table, filtered)                                                         \
    "SELECT created, id, " columns " FROM " table " WHERE owner = $1 AND (created, id) < ($2, $3)" \
    " AND ($4 = '' OR " filtered " = $4) ORDER BY created DESC, id DESC LIMIT $5"

enum error_code page_read(struct database *database, const struct paged_table *table,
                          struct store_page *page, struct failure *failure);
