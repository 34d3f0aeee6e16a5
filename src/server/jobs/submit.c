#include "server/jobs/submit.h"

#include "server/endpoints/routes.h"
#include "server/jobs/envelope.h"

#include <sha2.h>

enum { MAX_KEY_LENGTH = 255 };

_Static_assert(JOB_FINGERPRINT_SIZE == SHA256_DIGEST_STRING_LENGTH, "a fingerprint is a SHA-256");

static enum error_code check_key(const char *key, struct failure *failure)
{
    size_t length = 0;
    while (key[length] >= ' ' && key[length] <= '~')
        length++;
    if (!key[length] && length > 0 && length <= MAX_KEY_LENGTH)
        return ERR_NONE;
    return failure_set(failure, FAILURE_UNREADABLE, "",
                       "Idempotency-Key must be 1 to %d printable ASCII characters. Send a UUID.",
                       MAX_KEY_LENGTH);
}

static enum error_code check_same(const struct new_job *new_job, const struct job *job,
                                  struct failure *failure)
{
    if (strcmp(job->route, new_job->route) == 0 &&
        strcmp(job->fingerprint, new_job->fingerprint) == 0)
        return ERR_NONE;
    return failure_set(
        failure, FAILURE_WRONG, "",
        "This Idempotency-Key belongs to job %s, which has another body, query or route. "
        "Send the same bytes again, or a new key.",
        job->id);
}

static void take_fingerprint(const char *envelope, const struct buffer *body, char *fingerprint)
{
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)envelope, strlen(envelope));
    SHA256Update(&context, (const uint8_t *)(body->size ? body->data : ""), body->size);
    SHA256End(&context, fingerprint);
}

static enum error_code submit(const struct service *service, struct request *request,
                              const char *envelope, const char *key, struct job *job,
                              struct failure *failure)
{
    char fingerprint[JOB_FINGERPRINT_SIZE] = "";
    const struct new_job new_job = {request->share->owner, route_of(request->endpoint)->path,
                                    &request->body,        key ? key : "",
                                    fingerprint,           envelope};
    /* A repeat is not judged again, since the model that it names may be gone by now. */
    if (key) {
        TRY(check_key(key, failure));
        take_fingerprint(envelope, &request->body, fingerprint);
        TRY(jobs_find_by_key(service->database, request->share->owner, key, job, failure));
        if (*job->id)
            return check_same(&new_job, job, failure);
    }
    if (!rehearse(service, request, failure))
        return ERR_INVALID;
    TRY(jobs_insert(service->database, &new_job, &service->policy, job, failure));
    return check_same(&new_job, job, failure);
}

bool job_submit(const struct service *service, struct request *request, const char *key,
                struct job *job, struct failure *failure)
{
    struct buffer envelope = buffer_outside_budget();
    envelope_write(request, &envelope);
    const enum error_code code = buffer_terminate(&envelope)
                                     ? submit(service, request, envelope.data, key, job, failure)
                                     : ERR_MEMORY;
    buffer_free(&envelope);
    buffer_free(&request->body);
    if (code == ERR_MEMORY)
        fail_for_system_memory(failure);
    return code == ERR_NONE;
}
