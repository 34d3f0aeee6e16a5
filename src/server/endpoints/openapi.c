#include "server/endpoints/openapi.h"

#include "server/codec/describe.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/problem.h"
#include "server/endpoints/routes.h"

#include <ctype.h>
#include <stdio.h>

static void write_media(const char *media_type, const struct schema *schema,
                        struct describer *describer)
{
    write_open(write_key(describer->writer, media_type), '{');
    write_key(describer->writer, "schema");
    describe_schema_value(schema, describer);
    write_close(describer->writer, '}');
}

static void describe_text(struct describer *describer)
{
    write_string(write_key(describer->writer, "type"), "string");
}

static const struct schema text = {.describe = describe_text};

static void write_content(const char *media_type, const struct schema *schema, bool or_files,
                          struct describer *describer)
{
    write_open(write_key(describer->writer, "content"), '{');
    write_media(media_type, schema, describer);
    for (enum body_form form = FORM_CSV; or_files && FORM_MEDIA_TYPES[form]; form++)
        write_media(FORM_MEDIA_TYPES[form], &text, describer);
    write_close(describer->writer, '}');
}

static const struct field file_parameters[] = {
    {.name = "charset",
     .type = &type_string,
     .doc = "Of a CSV or LIBSVM body; UTF-8 by default. The query is for those bodies only, and "
            "takes nested fields with dots, as in tune.folds=3."},
    {0},
};

static const struct field job_headers[] = {
    {.name = "Prefer",
     .type = &type_string,
     .doc = "respond-async makes the request a job, and the reply 202. packed makes a synchronous "
            "reply give its vectors and matrices packed, instead of as this schema shows them."},
    {.name = "Idempotency-Key",
     .type = &type_string,
     .doc = "With respond-async: the same key and request give the same job."},
    {0},
};

/* place is where it is sent, but for the path's id. */
static void write_parameter(const struct field *field, const char *prefix, const char *place,
                            struct describer *describer)
{
    struct writer *writer = describer->writer;
    char name[100];
    (void)snprintf(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", field->name);
    describer->reply_only = false;
    write_open(writer, '{');
    write_string(write_key(writer, "name"), name);
    write_string(write_key(writer, "in"), strcmp(name, "id") == 0 ? "path" : place);
    write_bool(write_key(writer, "required"), field->required);
    if (field->item)
        write_bool(write_key(writer, "explode"), false);
    write_open(write_key(writer, "schema"), '{');
    describe_field(field, describer);
    write_close(writer, '}');
    write_close(writer, '}');
}

static void write_each_parameter(const struct field *fields, const char *prefix, const char *place,
                                 struct describer *describer)
{
    for (const struct field *field = fields; field->type; field++) {
        if (field->json_only)
            continue;
        if (field->type == &type_object)
            write_each_parameter(field->schema->fields, field->name ? field->name : prefix, place,
                                 describer);
        else
            write_parameter(field, prefix, place, describer);
    }
}

static void write_parameters(const struct endpoint *endpoint, struct describer *describer)
{
    if (!endpoint->parameters && endpoint->lane != LANE_SOLVE && !endpoint->takes_files)
        return;
    write_open(write_key(describer->writer, "parameters"), '[');
    if (endpoint->parameters)
        write_each_parameter(endpoint->parameters->fields, "", "query", describer);
    if (endpoint->lane == LANE_SOLVE)
        write_each_parameter(job_headers, "", "header", describer);
    if (endpoint->takes_files) {
        write_each_parameter(file_parameters, "", "query", describer);
        write_each_parameter(endpoint->body->fields, "", "query", describer);
    }
    write_close(describer->writer, ']');
}

static void write_response(const char *status, const char *description, const char *media_type,
                           const struct schema *schema, struct describer *describer)
{
    write_open(write_key(describer->writer, status), '{');
    write_string(write_key(describer->writer, "description"), description);
    if (schema)
        write_content(media_type, schema, false, describer);
    write_close(describer->writer, '}');
}

static void write_responses(const struct endpoint *endpoint, struct describer *describer)
{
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
    write_parameters(endpoint, describer);
    if (endpoint->body) {
        write_open(write_key(writer, "requestBody"), '{');
        write_bool(write_key(writer, "required"), true);
        write_content("application/json", endpoint->body, endpoint->takes_files, describer);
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
