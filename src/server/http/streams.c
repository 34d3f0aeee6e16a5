#include "server/http/streams.h"

#include "server/jobs/feed.h"

#include <math.h>
#include <stdio.h>

enum { HEARTBEAT_SECONDS = 5, RETRY_SECONDS = 1, BLOCK_BYTES = 4096 };

/* It belongs to one thread at a time: libmicrohttpd's, a ticking one while it is parked, or the
 * reader's. Only the first can free it, since the connection is suspended otherwise. */
struct stream {
    struct work work; /* first, so that the pool's pointer is one to the stream */
    struct streams *streams;
    struct MHD_Connection *connection;
    struct watched *watched;
    size_t *bytes_out;
    struct key key;
    unsigned key_loads_seen;
    struct feed feed;
    struct buffer pending;
    size_t sent; /* of pending */
    unsigned changes_seen;
    double next_read, next_heartbeat; /* a read is also due whenever there are changes */
    LIST_ENTRY(stream) link, among_all;
};

static void tick_at_once(void *streams)
{
    streams_tick(streams);
}

bool streams_init(struct streams *streams, struct database *database, struct job_changes *changes,
                  struct keys *keys)
{
    *streams = (struct streams){.database = database,
                                .changes = changes,
                                .keys = keys,
                                .one_thread = {1, 1},
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    streams->readers = pool_create(&streams->one_thread, MAX_STREAMS);
    if (streams->readers)
        changes_watch(changes, tick_at_once, streams);
    return streams->readers != NULL;
}

void streams_destroy(struct streams *streams)
{
    changes_watch(streams->changes, NULL, NULL);
    pool_free(streams->readers);
}

static void read_feed(struct work *work)
{
    struct stream *stream = (struct stream *)work;
    stream->changes_seen = changes_count(stream->streams->changes, stream->feed.id);
    const bool read = feed_read(&stream->feed, stream->streams->database, &stream->pending);
    stream->next_read = read ? INFINITY : clock_seconds() + RETRY_SECONDS;
}

static void resume(struct work *work)
{
    MHD_resume_connection(((struct stream *)work)->connection);
}

static void wake_if_due(struct stream *stream, double now);

/* False once the streams are closed. */
static bool park(struct stream *stream)
{
    struct streams *streams = stream->streams;
    pthread_mutex_lock(&streams->lock);
    const bool open = !streams->closed;
    if (open) {
        watch_work(stream->watched);
        MHD_suspend_connection(stream->connection);
        LIST_INSERT_HEAD(&streams->parked, stream, link);
        wake_if_due(stream, clock_seconds());
    }
    pthread_mutex_unlock(&streams->lock);
    return open;
}

static ssize_t produce(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    struct stream *stream = context;
    if (buffer_status(&stream->pending) != ERR_NONE)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    const size_t left = stream->pending.size - stream->sent;
    if (left == 0) {
        stream->pending.size = stream->sent = 0;
        const bool over = stream->feed.ended || stream->watched->cancelled || !park(stream);
        return over ? MHD_CONTENT_READER_END_OF_STREAM : 0;
    }
    const size_t count = left < room ? left : room;
    memcpy(out, stream->pending.data + stream->sent, count);
    stream->sent += count;
    *stream->bytes_out += count;
    stream->next_heartbeat = clock_seconds() + HEARTBEAT_SECONDS;
    watch_transfer(stream->watched);
    return (ssize_t)count;
}

static void stream_free(void *context)
{
    struct stream *stream = context;
    stream->streams->count--;
    LIST_REMOVE(stream, among_all);
    buffer_free(&stream->pending);
    free(stream);
}

static bool has_room(const struct streams *streams, const char *owner)
{
    int own = 0;
    for (struct stream *each = LIST_FIRST(&streams->all); each; each = LIST_NEXT(each, among_all))
        own += strcmp(each->key.owner, owner) == 0;
    return streams->count < MAX_STREAMS || own < ASSURED_STREAMS;
}

struct MHD_Response *streams_open(struct streams *streams, struct MHD_Connection *connection,
                                  struct watched *watched, const struct key *key, const char *id,
                                  size_t *bytes_out)
{
    struct stream *stream = has_room(streams, key->owner) ? malloc(sizeof *stream) : NULL;
    if (!stream)
        return NULL;
    streams->count++;
    *stream = (struct stream){.work = {.run = read_feed, .finish = resume},
                              .streams = streams,
                              .connection = connection,
                              .watched = watched,
                              .key = *key,
                              .feed.owner = stream->key.owner,
                              .pending = buffer_outside_budget(),
                              .next_heartbeat = clock_seconds() + HEARTBEAT_SECONDS};
    stream->bytes_out = bytes_out;
    LIST_INSERT_HEAD(&streams->all, stream, among_all);
    (void)snprintf(stream->feed.id, sizeof stream->feed.id, "%s", id);
    struct MHD_Response *response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES,
                                                                      produce, stream, stream_free);
    if (!response)
        stream_free(stream);
    return response;
}

static void end_if_revoked(struct stream *stream)
{
    struct keys *keys = stream->streams->keys;
    const unsigned loads = keys->loads;
    if (loads != stream->key_loads_seen && !keys_still_hold(keys, &stream->key))
        stream->feed.ended = true;
    stream->key_loads_seen = loads;
}

static void wake_if_due(struct stream *stream, double now)
{
    struct streams *streams = stream->streams;
    end_if_revoked(stream);
    const bool over = streams->closed || stream->feed.ended || stream->watched->cancelled;
    const bool news = now >= stream->next_read ||
                      stream->changes_seen != changes_count(streams->changes, stream->feed.id);
    if (!over && !news && now < stream->next_heartbeat)
        return;
    LIST_REMOVE(stream, link);
    if (now >= stream->next_heartbeat)
        feed_heartbeat(&stream->pending);
    if (!over && news && pool_admit(streams->readers, NO_OWNER, &stream->work) == ADMITTED)
        pool_submit(streams->readers, &stream->work);
    else
        resume(&stream->work);
}

void streams_tick(struct streams *streams)
{
    const double now = clock_seconds();
    pthread_mutex_lock(&streams->lock);
    struct stream *next = NULL;
    for (struct stream *stream = LIST_FIRST(&streams->parked); stream; stream = next) {
        next = LIST_NEXT(stream, link);
        wake_if_due(stream, now);
    }
    pthread_mutex_unlock(&streams->lock);
}

void streams_close(struct streams *streams)
{
    pthread_mutex_lock(&streams->lock);
    streams->closed = true;
    pthread_mutex_unlock(&streams->lock);
    streams_tick(streams);
    pool_join(streams->readers);
}
