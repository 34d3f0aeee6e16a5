#include "server/endpoints/arguments.h"

#include <strings.h>

static const struct schema nothing = {.fields = (const struct field[]){{0}}};

static bool is_charset(struct parameter parameter)
{
    return strcmp(parameter.name, "charset") == 0;
}

const char *arguments_charset(const struct request *request)
{
    const char *charset = request->media.charset;
    for (int k = 0; k < request->parameter_count; k++)
        if (is_charset(request->parameters[k]))
            charset = request->parameters[k].value;
    return *charset && strcasecmp(charset, "utf-8") != 0 ? charset : NULL;
}

static enum error_code parse_beside_file(const struct request *request, struct call *call,
                                         void *arguments)
{
    struct parameter fields[MAX_PARAMETERS];
    int count = 0;
    for (int k = 0; k < request->parameter_count; k++)
        if (!is_charset(request->parameters[k]))
            fields[count++] = request->parameters[k];
    return schema_parse_parameters(request->endpoint->body, fields, count, call->task.arena,
                                   call->failure, arguments);
}

/* For a route that takes files, with a body that is not labelled as one. */
static enum error_code check_meant_as_json(const struct request *request, struct text body,
                                           struct failure *failure)
{
    const char first = *skip_space(charset_skip_mark(body).data);
    if (first && first != '{' && first != '[') {
        failure_set(failure, FAILURE_UNREADABLE, "",
                    "The body is not a JSON object. If it is a file, send Content-Type: text/csv "
                    "or text/x-libsvm, with curl as -H 'Content-Type: text/csv' --data-binary "
                    "@file.");
        failure->line = failure->column = 1;
        return ERR_INVALID;
    }
    if (request->parameter_count == 0)
        return ERR_NONE;
    const struct reader query = {.failure = failure};
    const struct reader place = reader_at_key(&query, request->parameters[0].name);
    return reader_refuse(&place, "is in the query, but the body is JSON. Put it in the body, or "
                                 "for a file send Content-Type: text/csv or text/x-libsvm.");
}

enum error_code arguments_parse(struct request *request, struct call *call, void **arguments)
{
    const struct endpoint *endpoint = request->endpoint;
    const struct schema *schema = endpoint->body ? endpoint->body : endpoint->parameters;
    struct arena *arena = call->task.arena;
    if (!schema)
        return ERR_NONE;
    *arguments = arena_alloc(arena, 1, schema->size);
    TRY(arena_status(arena));
    if (!endpoint->takes_files && (endpoint->parameters || request->parameter_count > 0))
        TRY(schema_parse_parameters(endpoint->parameters ? schema : &nothing, request->parameters,
                                    request->parameter_count, arena, call->failure, *arguments));
    if (!endpoint->body)
        return ERR_NONE;
    const struct text body = {buffer_terminate(&request->body), request->body.size};
    TRY(buffer_status(&request->body));
    call->form = request->media.form;
    if (call->form != FORM_JSON) {
        call->file = charset_skip_mark(body);
        return parse_beside_file(request, call, *arguments);
    }
    if (endpoint->takes_files)
        TRY(check_meant_as_json(request, body, call->failure));
    return schema_parse(schema, body, arena, call->failure, *arguments);
}
