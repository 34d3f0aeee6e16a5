#include "server/codec/gzip.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_ONLY = 16 + MAX_WBITS, STEP_BYTES = 32 << 10 };

/* A member starts with two fixed bytes, and ends in its inflated size, as four little-endian bytes
 * (RFC 1952). */
size_t gzip_claimed_size(struct text source)
{
    uint32_t size = 0;
    if (source.size >= sizeof size && memcmp(source.data, "\x1f\x8b", 2) == 0)
        memcpy(&size, source.data + source.size - sizeof size, sizeof size);
    return le32toh(size);
}

static enum error_code fail_as_damaged(const z_stream *stream, struct failure *failure)
{
    return failure_set(failure, FAILURE_UNREADABLE, "",
                       "The body is not whole gzip: %s. Compress it with gzip, or leave out "
                       "Content-Encoding.",
                       stream->msg ? stream->msg : "it ends too soon");
}

static enum error_code inflate_members(z_stream *stream, const Bytef *end, size_t most,
                                       const struct task *task, struct buffer *out,
                                       struct failure *failure)
{
    for (int result = Z_OK; result != Z_STREAM_END || stream->next_in < end;) {
        Bytef step[STEP_BYTES];
        TRY(task_poll(task));
        if (result == Z_STREAM_END)
            inflateReset(stream);
        const ptrdiff_t left = end - stream->next_in;
        stream->avail_in = left < STEP_BYTES ? left : STEP_BYTES;
        stream->next_out = step;
        stream->avail_out = sizeof step;
        result = inflate(stream, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return result == Z_MEM_ERROR ? ERR_MEMORY : fail_as_damaged(stream, failure);
        const size_t count = sizeof step - stream->avail_out;
        if (out->size + count > most)
            return failure_set(failure, FAILURE_TOO_LARGE, "",
                               "Decompressed, the body is over the limit of %zu bytes. Send arrays "
                               "packed or sparse, or raise --max-body.",
                               most);
        buffer_append(out, step, count);
        TRY(buffer_status(out));
    }
    return ERR_NONE;
}

enum error_code gzip_inflate(struct text source, size_t most, const struct task *task,
                             struct buffer *out, struct failure *failure)
{
    const Bytef *start = (const Bytef *)(source.size ? source.data : "");
    z_stream stream = {.next_in = start};
    if (inflateInit2(&stream, GZIP_ONLY) != Z_OK)
        return ERR_MEMORY;
    const enum error_code code =
        inflate_members(&stream, start + source.size, most, task, out, failure);
    inflateEnd(&stream);
    return code;
}
