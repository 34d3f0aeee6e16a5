/* An endpoint is a function from a struct of arguments to a struct of results, with a field table
 * for each. It knows nothing of HTTP or of JSON text. */
#pragma once

#include "core/base/task.h"
#include "server/codec/fields.h"
#include "server/codec/media.h"
#include "server/endpoints/gate.h"
#include "server/store/cache.h"
#include "server/store/jobs.h"

/* What all calls share. */
struct service {
    struct gate *gate; /* to the memory */
    struct metrics *metrics;
    struct core_budget *cores;
    struct database *database;
    struct cache *cache;
    struct store_policy policy;
    size_t max_body;
    double default_time_limit, max_time_limit, memory_wait; /* seconds */
    const atomic_bool *stopping;
};

/* Wall seconds. */
struct timing {
    double parse, queue, solve;
};

struct call {
    const struct service *service;
    const char *owner;
    struct memory_budget *budget; /* the request's share */
    struct task task;             /* its arena lasts until the reply is written */
    struct failure *failure;      /* task.error points into it, so the core's refusals become 422 */
    enum body_form form;
    struct text file; /* a body that is not JSON: UTF-8 with a NUL. In LANE_SOLVE, run() has none */
    struct timing timing;
    double solve_began;
    bool time_limit_lowered;
    struct cached *model_in_use; /* see model.h */
    struct new_model new_model;
    bool packed_reply;
    bool rehearsal; /* see rehearse() */
};

static inline struct owned_id callers_own(const struct call *call, const char *id)
{
    return (struct owned_id){call->owner, id};
}

/* Where an endpoint runs. Each lane has its own queue, so short work never waits behind a solve. */
enum lane {
    LANE_SOLVE,     /* these endpoints can also run as jobs */
    LANE_QUICK,     /* applying a model */
    LANE_LOOKUP,    /* routes without a body */
    LANE_SUBMIT,    /* where a request is checked and stored as a job */
    LANE_IMMEDIATE, /* on the caller's thread: it must take microseconds and never block */
};

struct endpoint {
    const char *name; /* OpenAPI's operationId */
    const char *summary;
    enum lane lane;
    const struct schema *body;       /* the arguments come from this, */
    const struct schema *parameters; /* or from the path and query, or there are none */
    const struct schema *reply;      /* NULL for no content */
    bool takes_files; /* the body may be a CSV or LIBSVM file, with its other fields in the query */
    bool streams_events; /* after run(), the events of the path's job are the reply */

    /* Optional: cheap checks across fields, and whatever completes the arguments. */
    enum error_code (*validate)(void *arguments, struct call *call);

    /* reply starts as zeros. After ERR_MEMORY it may be run again, so it leaves no side effect
     * before its last allocation. NULL if the reply's table says it all. */
    enum error_code (*run)(const void *arguments, struct call *call, void *reply);

    /* For a reply that is not JSON, instead of its table: */
    const char *media_type;
    void (*render)(const struct service *service, struct buffer *out);
};
