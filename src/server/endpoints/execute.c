#include "server/endpoints/execute.h"

#include "server/codec/gzip.h"
#include "server/endpoints/arguments.h"
#include "server/endpoints/model.h"
#include "server/endpoints/outcomes.h"

#include <sys/param.h>

struct execution {
    struct request *request;
    struct call call;
    struct arena input; /* the arguments */
    struct arena work;  /* all that run() allocates */
    void *arguments, *reply;
    struct buffer *out;
};

static enum error_code read_arguments(struct execution *execution)
{
    const struct endpoint *endpoint = execution->request->endpoint;
    execution->call.task.arena = &execution->input;
    TRY(arguments_parse(execution->request, &execution->call, &execution->arguments));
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
    execution->call.task.arena = &execution->work;
    execution->call.task.cancelled =
        execution->request->share->cancelled; /* a rehearsal replaces it */
    void *reply = execution->reply =
        arena_zeroed(&execution->work, 1, endpoint->reply ? endpoint->reply->size : 0);
    TRY(arena_status(&execution->work));
    if (endpoint->run)
        TRY(endpoint->run(execution->arguments, &execution->call, reply));
    outcomes_warn(&execution->call, endpoint->reply, reply);
    TRY(arena_status(&execution->work));
    if (endpoint->render)
        endpoint->render(execution->call.service, execution->out);
    if (endpoint->reply)
        schema_write(
            endpoint->reply, reply,
            &(struct writer){.out = execution->out, .packed = execution->request->packed_reply});
    return buffer_status(execution->out);
}

static enum error_code inflate_body(struct execution *execution)
{
    const struct call *call = &execution->call;
    const struct buffer *body = &execution->request->body;
    return gzip_inflate((struct text){body->data, body->size}, call->service->max_body, &call->task,
                        execution->out, call->failure);
}

static enum error_code convert_body(struct execution *execution)
{
    const struct buffer *body = &execution->request->body;
    return charset_convert((struct text){body->data, body->size},
                           arguments_charset(execution->request), execution->out,
                           execution->call.failure);
}

/* After ERR_MEMORY. A lower bound, since the request stopped at its first refusal. */
static size_t memory_needed(const struct execution *execution)
{
    return MAX(share_needs(execution->request->share), (size_t)execution->input.wanted);
}

/* A stage that is short of memory gives back what it took, waits, and starts again. */
static enum error_code attempt(enum error_code (*stage)(struct execution *),
                               struct execution *execution)
{
    struct call *call = &execution->call;
    for (;;) {
        const double began = clock_seconds();
        if (*execution->request->share->cancelled)
            return ERR_CANCELLED;
        const enum error_code code = stage(execution);
        if (stage == read_arguments)
            call->timing.parse = clock_seconds() - began;
        if (code != ERR_MEMORY)
            return code;
        const size_t needed = memory_needed(execution);
        forget_run(execution);
        buffer_free(execution->out);
        if (stage == read_arguments)
            arena_free(&execution->input);
        TRY(share_await(execution->request->share, needed, call->failure));
        call->timing.queue += clock_seconds() - began;
    }
}

static enum error_code run_stages(struct execution *execution)
{
    struct call *call = &execution->call;
    struct request *request = execution->request;
    call->timing.queue = clock_seconds() - request->received;
    TRY(attempt(read_arguments, execution));
    /* A file is read against the model that is applied to it, which only run() has. */
    if (call->form == FORM_JSON || request->endpoint->lane == LANE_SOLVE)
        buffer_free(&request->body);
    TRY(attempt(run, execution));
    buffer_free(&request->body);
    request->status = outcomes_count(call, request->endpoint, execution->reply);
    request->timing = call->timing;
    if (!request->model_out)
        return model_commit(call);
    *request->model_out = call->new_model;
    call->new_model.document = buffer_create(call->budget);
    return ERR_NONE;
}

static enum error_code rehearse_stages(struct execution *execution)
{
    const struct share *share = execution->request->share;
    execution->call.rehearsal = true;
    TRY(attempt(read_arguments, execution));
    const enum error_code code = run(execution);
    if (code == ERR_MEMORY) /* it may fit when its turn comes */
        return share_check_size(share, memory_needed(execution), execution->call.failure);
    return code == ERR_CANCELLED && !*share->cancelled ? ERR_NONE : code;
}

static enum error_code inflate_stages(struct execution *execution)
{
    return attempt(inflate_body, execution);
}

static enum error_code convert_stages(struct execution *execution)
{
    return attempt(convert_body, execution);
}

static bool perform(enum error_code (*stages)(struct execution *), const struct service *service,
                    struct request *request, struct buffer *out, struct failure *failure)
{
    struct memory_budget *budget = &request->share->budget;
    struct execution execution = {
        .request = request,
        .call = {.service = service,
                 .owner = request->share->owner,
                 .budget = budget,
                 .task = {.error = &failure->error,
                          .deadline = INFINITY,
                          .cancelled = request->share->cancelled,
                          .cores = service->cores,
                          .report = request->report,
                          .listener = request->listener},
                 .failure = failure,
                 .packed_reply = request->packed_reply,
                 .new_model.document = buffer_create(budget)},
        .input = arena_create(budget),
        .out = out,
    };
    execution.work = arena_child(&execution.input);
    *failure = (struct failure){.kind = FAILURE_WRONG};
    const enum error_code code = stages(&execution);
    forget_run(&execution);
    arena_free(&execution.input);
    if (code == ERR_NONE)
        return true;
    buffer_free(&request->body);
    buffer_free(out);
    if (code == ERR_MEMORY)
        fail_for_system_memory(failure);
    else if (code == ERR_CANCELLED)
        fail_for_shutdown(failure); /* a client that hung up reads nothing */
    else if (code != ERR_INVALID)
        failure_set(failure, FAILURE_INTERNAL, "", "Internal error %d. Please report it.",
                    (int)code);
    return false;
}

static bool replace_body(enum error_code (*stages)(struct execution *),
                         const struct service *service, struct request *request,
                         struct failure *failure)
{
    struct buffer plain = buffer_create(request->body.budget);
    const bool done = perform(stages, service, request, &plain, failure);
    buffer_free(&request->body);
    request->body = plain;
    return done;
}

bool decode_body(const struct service *service, struct request *request, struct failure *failure)
{
    if (request->compressed && !replace_body(inflate_stages, service, request, failure))
        return false;
    request->compressed = false;
    if (request->media.form == FORM_JSON)
        return true;
    if (arguments_charset(request) && !replace_body(convert_stages, service, request, failure))
        return false;
    if (charset_check((struct text){request->body.data, request->body.size}, failure) == ERR_NONE)
        return true;
    buffer_free(&request->body);
    return false;
}

bool execute(const struct service *service, struct request *request, struct buffer *out,
             struct failure *failure)
{
    return perform(run_stages, service, request, out, failure);
}

bool rehearse(const struct service *service, struct request *request, struct failure *failure)
{
    struct buffer unwanted = buffer_create(&request->share->budget);
    const bool sound = perform(rehearse_stages, service, request, &unwanted, failure);
    buffer_free(&unwanted);
    return sound;
}
