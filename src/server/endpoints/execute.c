#include "server/endpoints/execute.h"

#include "server/codec/gzip.h"
#include "server/endpoints/model.h"

struct execution {
    struct request *request;
    struct call call;
    struct arena input; /* the arguments */
    struct arena work;  /* all that run() allocates */
    void *arguments;
    struct buffer *out;
};

static const struct schema nothing = {.fields = (const struct field[]){{0}}};

static enum error_code parse(struct execution *execution)
{
    struct request *request = execution->request;
    const struct endpoint *endpoint = request->endpoint;
    const struct schema *schema = endpoint->body ? endpoint->body : endpoint->parameters;
    struct failure *failure = execution->call.failure;
    if (!schema)
        return ERR_NONE;
    execution->arguments = arena_alloc(&execution->input, 1, schema->size);
    TRY(arena_status(&execution->input));
    if (endpoint->parameters || request->parameter_count > 0)
        TRY(schema_parse_parameters(endpoint->parameters ? schema : &nothing, request->parameters,
                                    request->parameter_count, &execution->input, failure,
                                    execution->arguments));
    if (!endpoint->body)
        return ERR_NONE;
    const struct text source = {buffer_terminate(&request->body), request->body.size};
    TRY(buffer_status(&request->body));
    return schema_parse(schema, source, &execution->input, failure, execution->arguments);
}

static enum error_code read_arguments(struct execution *execution)
{
    const struct endpoint *endpoint = execution->request->endpoint;
    arena_free(&execution->input);
    execution->call.task.arena = &execution->input;
    TRY(parse(execution));
    if (endpoint->validate)
        TRY(endpoint->validate(execution->arguments, &execution->call));
    return arena_status(&execution->input);
}

static void forget_run(struct execution *execution)
{
    model_forget(&execution->call);
    arena_free(&execution->work);
    execution->input.wanted = 0;
}

static enum error_code run(struct execution *execution)
{
    const struct endpoint *endpoint = execution->request->endpoint;
    forget_run(execution);
    buffer_free(execution->out);
    execution->call.task.arena = &execution->work;
    execution->call.task.cancelled = execution->request->cancelled; /* a rehearsal replaces it */
    void *reply = arena_zeroed(&execution->work, 1, endpoint->reply ? endpoint->reply->size : 0);
    TRY(arena_status(&execution->work));
    if (endpoint->run)
        TRY(endpoint->run(execution->arguments, &execution->call, reply));
    TRY(arena_status(&execution->work));
    if (endpoint->reply)
        schema_write(endpoint->reply, reply, &(struct writer){.out = execution->out});
    return buffer_status(execution->out);
}

/* Cached models give way to a stage that is short of memory. */
static enum error_code attempt(enum error_code (*stage)(struct execution *),
                               struct execution *execution)
{
    if (task_poll(&execution->call.task) == ERR_CANCELLED)
        return ERR_CANCELLED;
    const enum error_code code = stage(execution);
    if (code == ERR_MEMORY && cache_shed(execution->call.service->cache))
        return stage(execution);
    return code;
}

static enum error_code run_stages(struct execution *execution)
{
    struct call *call = &execution->call;
    const double began = clock_seconds();
    call->timing.queue = began - execution->request->received;
    TRY(attempt(read_arguments, execution));
    buffer_free(&execution->request->body);
    call->timing.parse = clock_seconds() - began;
    TRY(attempt(run, execution));
    if (!execution->request->model_out)
        return model_commit(call);
    *execution->request->model_out = call->new_model;
    call->new_model.document = buffer_create(call->service->budget);
    return ERR_NONE;
}

/* A lower bound, since the request stopped at its first refusal. */
static size_t memory_needed(const struct execution *execution)
{
    const size_t held = execution->input.held + execution->work.held;
    const size_t wanted = execution->input.wanted;
    return (wanted > held ? wanted : held) + execution->request->body.capacity +
           execution->out->wanted + execution->call.new_model.document.wanted;
}

static enum error_code rehearse_stages(struct execution *execution)
{
    execution->call.rehearsal = true;
    TRY(attempt(read_arguments, execution));
    const enum error_code code = attempt(run, execution);
    if (code == ERR_MEMORY && memory_needed(execution) <= execution->call.service->budget->limit)
        return ERR_NONE; /* it may fit when its turn comes */
    const atomic_bool *withdrawn = execution->request->cancelled;
    return code == ERR_CANCELLED && !(withdrawn && *withdrawn) ? ERR_NONE : code;
}

static enum error_code inflate_body(struct execution *execution)
{
    const struct call *call = &execution->call;
    const struct buffer *body = &execution->request->body;
    buffer_free(execution->out);
    return gzip_inflate((struct text){body->data, body->size}, call->service->max_body, &call->task,
                        execution->out, call->failure);
}

static enum error_code decompress_stages(struct execution *execution)
{
    return attempt(inflate_body, execution);
}

void fail_for_memory(const struct service *service, size_t needed, struct failure *failure)
{
    const double mebibyte = 1 << 20;
    const size_t limit = service->budget->limit;
    cache_shed(service->cache);
    /* A busy daemon always holds a little, for which a huge request would wait for ever. */
    const size_t others = service->budget->used;
    if (needed <= limit && others > (needed > limit / 4 * 3 ? limit / 32 : 0))
        failure_set(failure, FAILURE_BUSY, "",
                    "Other requests hold the memory that this one needs. Try again shortly.");
    else
        failure_set(
            failure, FAILURE_TOO_LARGE, "",
            "This request needs more than %.1f MiB, and the memory limit is %.1f MiB. Send a "
            "smaller or sparser problem, or raise --memory-limit.",
            (double)(needed > limit ? needed : limit - others) / mebibyte,
            (double)limit / mebibyte);
}

void fail_for_shutdown(struct failure *failure)
{
    failure_set(failure, FAILURE_UNAVAILABLE, "",
                "The daemon is shutting down. Send the request again.");
}

static bool perform(enum error_code (*stages)(struct execution *), const struct service *service,
                    struct request *request, struct buffer *out, struct failure *failure)
{
    struct execution execution = {
        .request = request,
        .call = {.service = service,
                 .owner = request->owner,
                 .task = {.error = &failure->error,
                          .deadline = INFINITY,
                          .cancelled = request->cancelled,
                          .cores = service->cores,
                          .report = request->report,
                          .listener = request->listener},
                 .failure = failure,
                 .new_model.document = buffer_create(service->budget)},
        .input = arena_create(service->budget),
        .out = out,
    };
    execution.work = arena_child(&execution.input);
    *failure = (struct failure){.kind = FAILURE_WRONG};
    const enum error_code code = stages(&execution);
    const size_t needed = memory_needed(&execution);
    forget_run(&execution);
    arena_free(&execution.input);
    if (code == ERR_NONE)
        return true;
    buffer_free(&request->body);
    buffer_free(out);
    if (code == ERR_MEMORY)
        fail_for_memory(service, needed, failure);
    else if (code == ERR_CANCELLED)
        fail_for_shutdown(failure); /* a client that hung up reads nothing */
    else if (code != ERR_INVALID)
        failure_set(failure, FAILURE_INTERNAL, "", "Internal error %d. Please report it.",
                    (int)code);
    return false;
}

bool decompress(const struct service *service, struct request *request, struct failure *failure)
{
    if (!request->compressed)
        return true;
    struct buffer plain = buffer_create(request->body.budget);
    const bool done = perform(decompress_stages, service, request, &plain, failure);
    buffer_free(&request->body);
    request->body = plain;
    request->compressed = false;
    return done;
}

bool execute(const struct service *service, struct request *request, struct buffer *out,
             struct failure *failure)
{
    return perform(run_stages, service, request, out, failure);
}

bool rehearse(const struct service *service, struct request *request, struct failure *failure)
{
    struct buffer unwanted = buffer_create(service->budget);
    const bool sound = perform(rehearse_stages, service, request, &unwanted, failure);
    buffer_free(&unwanted);
    return sound;
}
