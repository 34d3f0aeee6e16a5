#include "server/store/page.h"

#include <stdio.h>

struct filling {
    const struct paged_table *table;
    struct store_page *page;
};

static enum error_code add_row(void *context, const struct sql_value *columns)
{
    const struct filling *filling = context;
    struct store_page *page = filling->page;
    page->has_more = page->count == page->limit;
    if (page->has_more)
        return ERR_NONE;
    page->after.created = columns[0].integer;
    (void)snprintf(page->after.id, sizeof page->after.id, "%s", columns[1].text);
    char *entry = (char *)page->entries + page->count++ * filling->table->entry_size;
    return filling->table->keep_row(entry, columns + 2);
}

enum error_code page_read(struct database *database, const struct paged_table *table,
                          struct store_page *page, struct failure *failure)
{
    const struct place after = page->after; /* a parameter has to last as it is */
    /* One row more than the page holds shows whether there is another. */
    const struct query query = {
        table->sql,
        SQL_PARAMETERS(sql_text(page->owner), sql_integer(after.created), sql_text(after.id),
                       sql_text(page->filter ? page->filter : ""), sql_integer(page->limit + 1)),
        .on_row = add_row, .context = &(struct filling){table, page}};
    return database->run(database, &query, failure);
}
