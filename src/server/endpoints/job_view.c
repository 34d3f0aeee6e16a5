#include "server/endpoints/job_view.h"

#include "server/codec/describe.h"
#include "server/endpoints/entry_types.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"

static const struct field progress_fields[] = {
    FIELD_INTEGER("iteration", struct progress, iteration, .required = true,
                  .doc = "Or, of work in many parts such as pairs of classes, the part reached."),
    FIELD_NUMBER("objective", struct progress, objective, .doc = "Of the current iterate."),
    FIELD_NUMBER("gap", struct progress, gap, .doc = "The solver's distance from optimal."),
    {0},
};

const struct schema progress_schema =
    REPLY_SCHEMA(struct progress, progress_fields, .name = "Progress");

static void write_progress(const struct field *field, const void *member, struct writer *writer)
{
    const char *json = member;
    if (*json)
        write_raw(writer, json);
    else
        schema_write(field->schema, &(struct progress){0, NAN, NAN}, writer);
}

static const struct field_type type_progress = {.write = write_progress,
                                                .describe = describe_object};

static const struct field summary_fields[] = {
    FIELD_CHARACTERS("id", struct job, id, .required = true),
    FIELD_CHARACTERS("route", struct job, route, .required = true, .doc = "Where it was posted."),
    FIELD_CHOICE("state", struct job, state, .choices = JOB_STATE_NAMES, .required = true),
    FIELD_TIME("created", struct job, created, .required = true),
    FIELD_TIME("started", struct job, started, .doc = "Of the latest attempt."),
    FIELD_TIME("finished", struct job, finished, .doc = "When it reached its final state."),
    FIELD_TIME("expires", struct job, expires, .doc = "When it will be deleted."),
    FIELD_COUNT("attempts", struct job, attempt, .required = true,
                .doc = "How often it has been started."),
    FIELD_OF(type_progress, char *, "progress", struct job, progress, .schema = &progress_schema,
             .required = true),
    {0},
};

const struct schema job_summary_schema =
    REPLY_SCHEMA(struct job, summary_fields, .name = "JobSummary");

static void write_json(const struct field *field, const void *member, struct writer *writer)
{
    (void)field;
    write_raw(writer, *(const char *const *)member);
}

static bool json_is_blank(const void *member)
{
    return !*(const char *const *)member;
}

static const struct field_type type_json = {
    .write = write_json, .describe = describe_object, .is_blank = json_is_blank};

static bool is_first_with_its_reply(const struct route *route)
{
    const struct route *first = routes;
    while (first->endpoint->reply != route->endpoint->reply)
        first++;
    return first == route;
}

static void describe_result(struct describer *describer)
{
    write_open(write_key(describer->writer, "anyOf"), '[');
    for (const struct route *route = routes; route->path; route++)
        if (route->endpoint->lane == LANE_SOLVE && is_first_with_its_reply(route))
            describe_schema_value(route->endpoint->reply, describer);
    write_close(describer->writer, ']');
}

static const struct field view_fields[] = {
    FIELDS_OF(struct job_view, job, .schema = &job_summary_schema),
    FIELD_OF(type_json, const char *, "result", struct job_view, result,
             .schema = &(const struct schema){.describe = describe_result},
             .doc =
                 "If it succeeded: the route's usual reply, packed if the GET has Prefer: packed."),
    FIELD_OF(type_json, const char *, "error", struct job_view, error, .schema = &problem_schema,
             .doc = "If it failed."),
    {0},
};

const struct schema job_view_schema = REPLY_SCHEMA(struct job_view, view_fields, .name = "Job");
