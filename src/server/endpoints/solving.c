#include "server/endpoints/solving.h"

#include "server/codec/describe.h"

static void write_warnings(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    const struct warnings *warnings = member;
    write_open(writer, '[');
    for (const struct warning *warning = warnings->first; warning; warning = warning->next)
        write_string(writer, warning->text);
    write_close(writer, ']');
}

static void describe_warnings(const struct field *field, struct describer *describer)
{
    (void)field;
    type_list.describe(&(struct field){.item = &type_string}, describer);
}

const struct field_type type_warnings = {
    .size = sizeof(struct warnings), .write = write_warnings, .describe = describe_warnings};

const char *const STATUS_NAMES[] = {
    [STATUS_OPTIMAL] = "optimal",
    [STATUS_INFEASIBLE] = "infeasible",
    [STATUS_UNBOUNDED] = "unbounded",
    [STATUS_INACCURATE] = "inaccurate",
    [STATUS_TIME_LIMIT] = "time_limit",
    [STATUS_ITERATION_LIMIT] = "iteration_limit",
    NULL,
};

static const struct field outcome_fields[] = {
    FIELD_CHOICE("status", struct outcome, status, .choices = STATUS_NAMES, .required = true,
                 .doc = "optimal, infeasible and unbounded are checked against the data as sent. "
                        "With any other status, the reply holds the best point found."),
    FIELD_INTEGER("iterations", struct outcome, iterations, .required = true),
    FIELD_WARNINGS(struct outcome, warnings),
    {0},
};

const struct schema outcome_schema = REPLY_SCHEMA(struct outcome, outcome_fields);

static const struct field timing_fields[] = {
    FIELD_NUMBER("parse", struct timing, parse, .required = true,
                 .doc = "Reading the body, and loading a stored model that was not in memory."),
    FIELD_NUMBER("queue", struct timing, queue, .required = true,
                 .doc = "Waiting for a worker or for memory."),
    FIELD_NUMBER("solve", struct timing, solve, .required = true,
                 .doc = "From parsed arrays to the checked answer."),
    {0},
};

const struct schema timing_schema =
    REPLY_SCHEMA(struct timing, timing_fields, .name = "Timing", .doc = "Wall seconds.");

static const atomic_bool ALWAYS = true;

void solve_begin(struct call *call, double time_limit)
{
    if (call->rehearsal)
        call->task.cancelled = &ALWAYS;
    call->solve_began = clock_seconds();
    const struct service *service = call->service;
    call->time_limit_lowered = isfinite(time_limit) && time_limit > service->max_time_limit;
    if (isnan(time_limit))
        time_limit = service->default_time_limit;
    if (isfinite(time_limit))
        time_limit = fmin(time_limit, service->max_time_limit);
    call->task.deadline = call->solve_began + time_limit;
}

/* How long a request that is to become a job is analysed before its 202. */
static const double REHEARSAL_SECONDS = 0.25;

struct task solve_analysis_task(const struct call *call)
{
    struct task task = call->task;
    if (call->rehearsal) {
        task.cancelled = NULL;
        task.deadline = call->solve_began + REHEARSAL_SECONDS;
    }
    return task;
}

enum { LONGEST_HISTORY = 1000 };

static void record_step(void *listener, const struct progress *progress)
{
    struct history *history = listener;
    if (history->steps.count < LONGEST_HISTORY)
        ((struct progress *)history->steps.items)[history->steps.count++] = *progress;
    task_report(&history->watched, *progress);
}

enum error_code solve_record(struct task *task, struct history *history)
{
    history->steps.items = ARENA_NEW(task->arena, struct progress, LONGEST_HISTORY);
    history->watched = *task;
    task->report = record_step;
    task->listener = history;
    return arena_status(task->arena);
}

/* The clock counts nanoseconds; further digits would be the subtraction's noise. */
static double to_nanosecond(double seconds)
{
    return round(seconds * 1e9) / 1e9;
}

struct timing solve_end(struct call *call)
{
    call->timing.solve = clock_seconds() - call->solve_began;
    return (struct timing){to_nanosecond(call->timing.parse), to_nanosecond(call->timing.queue),
                           to_nanosecond(call->timing.solve)};
}
