#include "server/endpoints/openapi.h"

#include "server/codec/describe.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"

#include <ctype.h>

static void write_content(const char *media_type, const struct schema *schema,
                          struct describer *describer)
{
    struct writer *writer = describer->writer;
    write_open(write_key(writer, "content"), '{');
    write_open(write_key(writer, media_type), '{');
    write_key(writer, "schema");
    describe_schema_value(schema, describer);
    write_close(writer, '}');
    write_close(writer, '}');
}

static const struct field job_headers[] = {
    {.name = "Prefer",
     .type = &type_string,
     .doc = "respond-async makes the request a job, and the reply 202."},
    {.name = "Idempotency-Key",
     .type = &type_string,
     .doc = "With respond-async: the same key and body give the same job."},
    {0},
};

/* place is where they are sent, but for the path's id. */
static void write_parameters(const struct field *fields, const char *place,
                             struct describer *describer)
{
    struct writer *writer = describer->writer;
    describer->reply_only = false;
    write_open(write_key(writer, "parameters"), '[');
    for (const struct field *field = fields; field->type; field++) {
        write_open(writer, '{');
        write_string(write_key(writer, "name"), field->name);
        write_string(write_key(writer, "in"), strcmp(field->name, "id") == 0 ? "path" : place);
        write_bool(write_key(writer, "required"), field->required);
        write_open(write_key(writer, "schema"), '{');
        describe_field(field, describer);
        write_close(writer, '}');
        write_close(writer, '}');
    }
    write_close(writer, ']');
}

static void write_response(const char *status, const char *description, const char *media_type,
                           const struct schema *schema, struct describer *describer)
{
    write_open(write_key(describer->writer, status), '{');
    write_string(write_key(describer->writer, "description"), description);
    if (schema)
        write_content(media_type, schema, describer);
    write_close(describer->writer, '}');
}

static void describe_text(struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "string");
}

static void write_responses(const struct endpoint *endpoint, struct describer *describer)
{
    static const struct schema text = {.describe = describe_text};
    write_open(write_key(describer->writer, "responses"), '{');
    if (endpoint->streams_events)
        write_response("200", "Events named state (a JobSummary), progress and deleted.",
                       "text/event-stream", &text, describer);
    else if (endpoint->render)
        write_response("200", "Done.", endpoint->media_type, &text, describer);
    else
        write_response(endpoint->reply ? "200" : "204", "Done.", "application/json",
                       endpoint->reply, describer);
    if (endpoint->lane == LANE_SOLVE)
        write_response("202", "Stored as a job, whose path is in Location.", "application/json",
                       &job_summary_schema, describer);
    write_response("4XX", "Refused.", "application/problem+json", &problem_schema, describer);
    write_response("default", "Failed.", "application/problem+json", &problem_schema, describer);
    write_close(describer->writer, '}');
}

static void write_operation(const struct route *route, struct describer *describer)
{
    const struct endpoint *endpoint = route->endpoint;
    struct writer *writer = describer->writer;
    char method[16] = "";
    for (size_t k = 0; route->method[k]; k++)
        method[k] = (char)tolower(route->method[k]);
    write_open(write_key(writer, method), '{');
    write_string(write_key(writer, "operationId"), endpoint->name);
    write_string(write_key(writer, "summary"), endpoint->summary);
    if (route->audience == ANYONE)
        write_raw(write_key(writer, "security"), "[]");
    if (endpoint->parameters)
        write_parameters(endpoint->parameters->fields, "query", describer);
    else if (endpoint->lane == LANE_SOLVE)
        write_parameters(job_headers, "header", describer);
    if (endpoint->body) {
        write_open(write_key(writer, "requestBody"), '{');
        write_bool(write_key(writer, "required"), true);
        write_content("application/json", endpoint->body, describer);
        write_close(writer, '}');
    }
    write_responses(endpoint, describer);
    write_close(writer, '}');
}

static void write_paths(struct describer *describer)
{
    write_open(write_key(describer->writer, "paths"), '{');
    for (const struct route *route = routes; route->path;) {
        const char *path = route->path;
        write_open(write_key(describer->writer, path), '{');
        for (; route->path && strcmp(route->path, path) == 0; route++)
            write_operation(route, describer);
        write_close(describer->writer, '}');
    }
    write_close(describer->writer, '}');
}

static void write_members(struct writer *writer)
{
    struct describer describer = {.writer = writer, .named = buffer_create(writer->out->budget)};
    write_string(write_key(writer, "openapi"), "3.1.0");
    write_open(write_key(writer, "info"), '{');
    write_string(write_key(writer, "title"), "convexd");
    write_string(write_key(writer, "version"), CONVEXD_VERSION);
    write_string(
        write_key(writer, "description"),
        "Convex optimisation over HTTP. In a request, a field that is null or empty counts "
        "as left out.");
    write_close(writer, '}');
    /* Relative, so that it holds behind a gateway's path prefix. */
    write_raw(write_key(writer, "servers"), "[{\"url\":\".\"}]");
    write_raw(write_key(writer, "security"), "[{\"apiKey\":[]},{}]");
    write_paths(&describer);
    write_open(write_key(writer, "components"), '{');
    write_raw(write_key(writer, "securitySchemes"),
              "{\"apiKey\":{\"type\":\"http\",\"scheme\":\"bearer\"}}");
    write_key(writer, "schemas");
    describe_named_schemas(&describer);
    write_close(writer, '}');
    writer->out->wanted += describer.named.wanted;
    buffer_free(&describer.named);
}

static const struct schema document_schema = {
    .write_members = write_members, .fields = (const struct field[]){{0}}, .reply_only = true};

void openapi_write(struct writer *writer)
{
    schema_write(&document_schema, "", writer);
}

const struct endpoint openapi_endpoint = {.name = "getSchema",
                                          .summary = "Fetch this document",
                                          .lane = LANE_LOOKUP,
                                          .reply = &document_schema};
