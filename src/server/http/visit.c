#include "server/http/visit.h"

#include "server/base/log.h"
#include "server/endpoints/metrics.h"

void visit_begin(struct visit *visit, const char *method, const char *path)
{
    *visit = (struct visit){.began = clock_seconds()};
    memcpy(visit->method, method, strnlen(method, sizeof visit->method - 1));
    memcpy(visit->path, path, strnlen(path, sizeof visit->path - 1));
}

void visit_count(const struct visit *visit, struct metrics *metrics)
{
    metrics_count_request(metrics, visit->route ? visit->route : route_of(NULL), visit->status,
                          clock_seconds() - visit->began);
}

void visit_log(const struct visit *visit, const struct request *request)
{
    struct log_record record;
    log_begin(&record, "request");
    log_text(&record, "request_id", visit->request_id);
    log_text(&record, "method", visit->method);
    log_text(&record, "path", visit->path);
    log_count(&record, "status", visit->status);
    log_seconds(&record, "seconds", clock_seconds() - visit->began);
    log_count(&record, "bytes_in", visit->bytes_in);
    log_count(&record, "bytes_out", visit->bytes_out);
    log_text(&record, "caller", *visit->caller ? visit->caller : NULL);
    log_text(&record, "job", visit->job);
    if (request->status) {
        log_text(&record, "solver_status", request->status);
        log_seconds(&record, "queue_seconds", request->timing.queue);
        log_seconds(&record, "solve_seconds", request->timing.solve);
    }
    log_end(&record);
}
