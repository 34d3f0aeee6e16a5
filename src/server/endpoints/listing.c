#include "server/endpoints/listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A cursor holds the last entry's place in the order, so it outlives that entry. */
static enum error_code read_cursor(const char *cursor, struct error *error, struct place *after)
{
    *after = (struct place){.created = INT64_MAX};
    if (!cursor)
        return ERR_NONE;
    char *rest = NULL;
    after->created = strtoll(cursor, &rest, 10);
    if (*rest != '-' || strlen(rest + 1) != ID_SIZE - 1)
        return error_invalid(error, "/after",
                             "after is not a cursor. Send a page's next as it is.");
    memcpy(after->id, rest + 1, ID_SIZE);
    return ERR_NONE;
}

enum error_code listing_fill(const struct paged_table *table, const char *filter,
                             struct paging paging, const struct call *call, struct listing *listing)
{
    struct store_page page = {call->owner, filter, .limit = paging.limit};
    page.entries = arena_alloc(call->task.arena, page.limit, table->entry_size);
    TRY(arena_status(call->task.arena));
    TRY(read_cursor(paging.after, call->task.error, &page.after));
    TRY(page_read(call->service->database, table, &page, call->failure));
    listing->entries = (struct list){page.count, page.entries};
    (void)snprintf(listing->next_text, sizeof listing->next_text, "%" PRId64 "-%s",
                   page.after.created, page.after.id);
    listing->next = page.has_more ? listing->next_text : NULL;
    return ERR_NONE;
}
