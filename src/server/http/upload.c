#include "server/http/upload.h"

#include "server/codec/gzip.h"

#include <sys/param.h>

/* A larger body takes a turn. A client has to send this much before it gets that, and memory for
 * all that it declared, so that a header alone holds nothing. */
enum { EARNEST_BYTES = 64 << 10 };

static void resume(void *connection)
{
    MHD_resume_connection(connection);
}

static void park(struct upload *upload, struct wish wish)
{
    wish.wake = resume;
    wish.context = upload->connection;
    upload->parked = true;
    watch_work(upload->watched);
    MHD_suspend_connection(upload->connection);
    share_park(upload->share, wish);
}

/* A body in chunks is taken for one of middle size until its end. */
static size_t expected_size(const struct upload *upload)
{
    return upload->declared ? upload->declared : upload->share->budget.limit / 16;
}

static bool may_go_on(struct upload *upload, bool earnest)
{
    if (upload->share->weight > 0)
        return true;
    if (earnest) {
        upload->share->budget.overdraft = 0; /* which is for small requests */
        return share_take_turn(upload->share, expected_size(upload));
    }
    /* One that will have to wait does so before it holds anything. */
    return upload->body->size > 0 || upload->declared <= EARNEST_BYTES ||
           share_could_take_turn(upload->share, upload->declared);
}

static enum error_code make_room(struct upload *upload, size_t count, struct failure *failure)
{
    struct buffer *body = upload->body;
    const bool earnest = body->size + count > EARNEST_BYTES;
    if (!may_go_on(upload, earnest)) {
        park(upload, (struct wish){.weight = expected_size(upload)});
    } else if (!buffer_reserve(body, upload->declared && earnest ? upload->declared - body->size
                                                                 : count)) {
        const size_t needed = share_needs(upload->share);
        TRY(share_check_refusal(upload->share, needed, failure));
        body->wanted = 0;
        park(upload, (struct wish){.bytes = needed});
    }
    return ERR_NONE;
}

static enum error_code unpark(struct upload *upload, struct failure *failure)
{
    if (!upload->parked)
        return ERR_NONE;
    upload->parked = false;
    watch_transfer(upload->watched);
    return share_outcome(upload->share, failure);
}

enum error_code upload_keep(struct upload *upload, const char *bytes, size_t *count,
                            struct failure *failure)
{
    TRY(unpark(upload, failure));
    TRY(make_room(upload, *count, failure));
    if (upload->parked)
        *count = 0;
    else
        buffer_append(upload->body, bytes, *count);
    return ERR_NONE;
}

enum error_code upload_end(struct upload *upload, bool compressed, struct failure *failure)
{
    TRY(unpark(upload, failure));
    buffer_trim(upload->body);
    const struct text body = {upload->body->data, upload->body->size};
    const size_t size = compressed ? MAX(body.size, gzip_claimed_size(body)) : body.size;
    if (upload->share->weight > 0)
        share_weigh(upload->share, size);
    else if (size > EARNEST_BYTES && !share_take_turn(upload->share, size))
        park(upload, (struct wish){.weight = size});
    return ERR_NONE;
}
