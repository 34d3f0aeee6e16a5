/* The routes under /jobs. */
#include "server/codec/repack.h"
#include "server/endpoints/job_view.h"
#include "server/endpoints/listing.h"
#include "server/endpoints/routes.h"

struct list_arguments {
    bool has_state;
    enum job_state state;
    struct paging paging;
};

static const struct field list_fields[] = {
    FIELD_CHOICE("state", struct list_arguments, state, .choices = JOB_STATE_NAMES,
                 GIVEN(struct list_arguments, has_state), .doc = "List only jobs in this state."),
    FIELDS_PAGING(struct list_arguments),
    {0},
};

static const struct field listing_fields[] = {FIELDS_LISTING("jobs", job_summary_schema), {0}};

static enum error_code list_jobs(const void *input, struct call *call, void *reply)
{
    const struct list_arguments *arguments = input;
    const char *state = arguments->has_state ? JOB_STATE_NAMES[arguments->state] : NULL;
    return listing_fill(&jobs_table, state, arguments->paging, call, reply);
}

const struct endpoint list_jobs_endpoint = {
    .name = "listJobs",
    .summary = "List jobs, without their results",
    .lane = LANE_LOOKUP,
    .parameters =
        &(const struct schema){.size = sizeof(struct list_arguments), .fields = list_fields},
    .reply = &(const struct schema)REPLY_SCHEMA(struct listing, listing_fields, .name = "JobList"),
    .run = list_jobs};

struct job_path {
    const char *id;
};

static const struct field path_fields[] = {
    FIELD_STRING("id", struct job_path, id, .required = true, .doc = "A job's id."),
    {0},
};

static const struct schema path_schema = {.size = sizeof(struct job_path), .fields = path_fields};

static enum error_code get_job(const void *input, struct call *call, void *reply)
{
    const struct job_path *path = input;
    struct job_view *view = reply;
    const char *outcome = NULL;
    TRY(jobs_fetch_outcome(call->service->database, callers_own(call, path->id), call->task.arena,
                           &view->job, &outcome, call->failure));
    *(view->job.state == JOB_SUCCEEDED ? &view->result : &view->error) = outcome;
    const struct endpoint *solver = route_solver_at(view->job.route);
    if (call->packed_reply && view->result && solver)
        return repack(solver->reply, outcome, call->task.arena, call->failure, &view->result);
    return ERR_NONE;
}

const struct endpoint get_job_endpoint = {.name = "getJob",
                                          .summary = "Fetch a job, with its result or error",
                                          .lane = LANE_LOOKUP,
                                          .parameters = &path_schema,
                                          .reply = &job_view_schema,
                                          .run = get_job};

static enum error_code check_job_exists(const void *input, struct call *call, void *reply)
{
    (void)reply;
    const struct job_path *path = input;
    return jobs_fetch(call->service->database, callers_own(call, path->id), &(struct job){0},
                      call->failure);
}

const struct endpoint job_events_endpoint = {
    .name = "followJob",
    .summary = "Follow a job's state and progress as server-sent events",
    .lane = LANE_LOOKUP,
    .parameters = &path_schema,
    .streams_events = true,
    .run = check_job_exists};

static enum error_code cancel_job(const void *input, struct call *call, void *reply)
{
    const struct job_path *path = input;
    return jobs_cancel(call->service->database, callers_own(call, path->id), &call->service->policy,
                       reply, call->failure);
}

const struct endpoint cancel_job_endpoint = {
    .name = "cancelJob",
    .summary = "Stop a job that is queued or running; one that has ended stays as it is",
    .lane = LANE_LOOKUP,
    .parameters = &path_schema,
    .reply = &job_summary_schema,
    .run = cancel_job};

static enum error_code delete_job(const void *input, struct call *call, void *reply)
{
    (void)reply;
    const struct job_path *path = input;
    return jobs_delete(call->service->database, callers_own(call, path->id), call->failure);
}

const struct endpoint delete_job_endpoint = {.name = "deleteJob",
                                             .summary = "Delete a job, stopping it if need be",
                                             .lane = LANE_LOOKUP,
                                             .parameters = &path_schema,
                                             .run = delete_job};
