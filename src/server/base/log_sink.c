#include "server/base/log_sink.h"

#include "server/base/log.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BATCH_BYTES = 1 << 20, GATHER_MICROSECONDS = 5000, FLUSH_SECONDS = 2 };

struct batch {
    size_t size;
    char text[BATCH_BYTES];
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    pthread_t thread;
    bool threaded;
    int filling; /* the other batch is the thread's */
    _Atomic uint64_t dropped;
} sink = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

static struct batch batches[2];

static void write_all(const char *text, size_t size)
{
    while (size > 0) {
        const ssize_t written = write(STDERR_FILENO, text, size);
        if (written >= 0) {
            text += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

/* It is empty once the log has stopped. */
static struct batch *take_batch(void)
{
    pthread_mutex_lock(&sink.lock);
    struct batch *batch = &batches[sink.filling];
    while (batch->size == 0 && sink.threaded)
        pthread_cond_wait(&sink.filled, &sink.lock);
    sink.filling = !sink.filling;
    pthread_mutex_unlock(&sink.lock);
    return batch;
}

static void *write_batches(void *unused)
{
    for (struct batch *batch = take_batch(); batch->size > 0; batch = take_batch()) {
        write_all(batch->text, batch->size);
        batch->size = 0;
        usleep(GATHER_MICROSECONDS); /* so that a busy daemon does not wake it for every line */
    }
    return unused;
}

void log_start(void)
{
    pthread_mutex_lock(&sink.lock);
    sink.threaded = pthread_create(&sink.thread, NULL, write_batches, NULL) == 0;
    pthread_mutex_unlock(&sink.lock);
}

void log_stop(void)
{
    pthread_mutex_lock(&sink.lock);
    const bool was_threaded = sink.threaded;
    sink.threaded = false;
    pthread_cond_signal(&sink.filled);
    pthread_mutex_unlock(&sink.lock);
    if (was_threaded)
        pthread_timedjoin_np(sink.thread, NULL,
                             &(struct timespec){.tv_sec = time(NULL) + FLUSH_SECONDS + 1});
}

uint64_t log_dropped_lines(void)
{
    return sink.dropped;
}

void log_sink_write(const char *line, size_t size)
{
    pthread_mutex_lock(&sink.lock);
    struct batch *batch = &batches[sink.filling];
    if (!sink.threaded) {
        write_all(line, size);
    } else if (batch->size + size > BATCH_BYTES) {
        sink.dropped++;
    } else {
        memcpy(batch->text + batch->size, line, size);
        batch->size += size;
        pthread_cond_signal(&sink.filled);
    }
    pthread_mutex_unlock(&sink.lock);
}
