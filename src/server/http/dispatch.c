#include "server/http/dispatch.h"

#include "server/jobs/submit.h"

static void answer(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    const struct service *service = &exchange->context->service;
    exchange->share.queued = NULL;
    exchange->reply = buffer_create(&exchange->share.budget);
    if (decode_body(service, &exchange->request, &exchange->failure) &&
        execute(service, &exchange->request, &exchange->reply, &exchange->failure))
        exchange->stage = ANSWERED;
}

static void submit(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    const struct service *service = &exchange->context->service;
    exchange->share.queued = NULL;
    if (decode_body(service, &exchange->request, &exchange->failure) &&
        job_submit(service, &exchange->request, exchange->headers.idempotency_key, &exchange->job,
                   &exchange->failure))
        exchange->stage = ACCEPTED;
}

static void resume(struct work *work)
{
    struct exchange *exchange = (struct exchange *)work;
    if (exchange->share.queued) /* it was cancelled before its turn */
        fail_for_shutdown(&exchange->failure);
    share_weigh(&exchange->share, 0);
    MHD_resume_connection(exchange->to.connection);
}

static bool hand_over(struct exchange *exchange, enum lane lane, void (*run)(struct work *))
{
    struct pool *pool = exchange->context->pools[lane];
    /* A probe takes its own turns, so that no caller's load makes it fail. */
    const char *owner = exchange->routing.route->audience == ANYONE ? "*" : exchange->key.owner;
    exchange->work = (struct work){.run = run,
                                   .finish = resume,
                                   .cancelled = &exchange->watched->cancelled,
                                   .bulky = exchange->share.weight > 0};
    const enum admission admission = pool_admit(pool, owner, &exchange->work);
    if (admission == ADMITTED) {
        owe_reply(exchange);
        exchange->share.queued = &exchange->work;
        watch_work(exchange->watched);
        MHD_suspend_connection(exchange->to.connection);
        pool_submit(pool, &exchange->work);
        return true;
    }
    if (admission == POOL_CLOSED)
        fail_for_shutdown(&exchange->failure);
    else
        failure_set(&exchange->failure, FAILURE_BUSY, "",
                    "The queue is full. Try again shortly, or raise --threads or --queue.");
    return false;
}

bool dispatch(struct exchange *exchange)
{
    const enum lane lane = exchange->request.endpoint->lane;
    exchange->request.received = clock_seconds();
    exchange->stage = REFUSED; /* until it has run */
    if (lane == LANE_SOLVE && exchange->headers.respond_async)
        return hand_over(exchange, LANE_SUBMIT, submit);
    if (lane != LANE_IMMEDIATE)
        return hand_over(exchange, lane, answer);
    share_exempt(&exchange->share);
    answer(&exchange->work);
    return false;
}
