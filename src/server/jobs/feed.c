#include "server/jobs/feed.h"

#include "server/endpoints/job_view.h"
#include "server/endpoints/problem.h"

static void append(struct buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text));
}

static void begin_event(struct buffer *out, const char *name)
{
    append(out, "event: ");
    append(out, name);
    append(out, "\ndata: ");
}

static void end_event(struct buffer *out)
{
    append(out, "\n\n");
}

static void show_progress(const struct job *shown, const struct job *job, struct buffer *out)
{
    if (!*job->progress || strcmp(job->progress, shown->progress) == 0)
        return;
    begin_event(out, "progress");
    append(out, job->progress);
    end_event(out);
}

static void show_state(const struct job *shown, const struct job *job, struct buffer *out)
{
    if (*shown->id && job->state == shown->state && job->attempt == shown->attempt)
        return;
    begin_event(out, "state");
    schema_write(&job_summary_schema, job, &(struct writer){.out = out});
    end_event(out);
}

/* A state is the first event, and a final one the last. Each state holds the progress too. */
static void show(struct feed *feed, const struct job *job, struct buffer *out)
{
    feed->ended = job_has_ended(job);
    if (feed->ended && *feed->shown.id)
        show_progress(&feed->shown, job, out);
    show_state(&feed->shown, job, out);
    if (!feed->ended)
        show_progress(&feed->shown, job, out);
    feed->shown = *job;
}

bool feed_read(struct feed *feed, struct database *database, struct buffer *out)
{
    struct job job;
    struct failure failure = {0};
    if (jobs_fetch(database, (struct owned_id){feed->owner, feed->id}, &job, &failure) ==
        ERR_NONE) {
        show(feed, &job, out);
        return true;
    }
    if (failure.kind != FAILURE_NOT_FOUND)
        return false;
    begin_event(out, "deleted");
    problem_write(&failure, &(struct writer){.out = out});
    end_event(out);
    feed->ended = true;
    return true;
}

void feed_heartbeat(struct buffer *out)
{
    append(out, ": heartbeat\n\n");
}
