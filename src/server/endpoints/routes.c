#include "server/endpoints/routes.h"
#include "server/endpoints/metric_model.h"
#include "server/endpoints/qp_problem.h"
#include "server/endpoints/svm_model.h"

extern const struct endpoint qp_endpoint, qp_batch_endpoint;
extern const struct endpoint svm_train_endpoint, svm_predict_endpoint;
extern const struct endpoint metric_learn_endpoint, metric_transform_endpoint;
extern const struct endpoint list_models_endpoint, get_model_endpoint, delete_model_endpoint;
extern const struct endpoint list_jobs_endpoint, get_job_endpoint, delete_job_endpoint;
extern const struct endpoint job_events_endpoint, cancel_job_endpoint;
extern const struct endpoint health_endpoint, readiness_endpoint, openapi_endpoint;

const struct route routes[] = {
    {"POST", "/qp", &qp_endpoint},
    {"POST", "/qp/batch", &qp_batch_endpoint},
    {"POST", "/svm/train", &svm_train_endpoint},
    {"POST", "/svm/predict", &svm_predict_endpoint},
    {"POST", "/metric/learn", &metric_learn_endpoint},
    {"POST", "/metric/transform", &metric_transform_endpoint},
    {"GET", "/models", &list_models_endpoint},
    {"GET", "/models/{id}", &get_model_endpoint},
    {"DELETE", "/models/{id}", &delete_model_endpoint},
    {"GET", "/jobs", &list_jobs_endpoint},
    {"GET", "/jobs/{id}", &get_job_endpoint},
    {"DELETE", "/jobs/{id}", &delete_job_endpoint},
    {"GET", "/jobs/{id}/events", &job_events_endpoint},
    {"POST", "/jobs/{id}/cancel", &cancel_job_endpoint},
    {"GET", "/healthz", &health_endpoint},
    {"GET", "/readyz", &readiness_endpoint},
    {"GET", "/openapi.json", &openapi_endpoint},
    {0},
};

const struct model_kind *const model_kinds[] = {
    &qp_model_kind,
    &svm_model_kind,
    &metric_model_kind,
    NULL,
};

const char *route_path_of(const struct endpoint *endpoint)
{
    const struct route *route = routes;
    while (route->path && route->endpoint != endpoint)
        route++;
    return route->path;
}

const struct endpoint *route_solver_at(const char *path)
{
    for (const struct route *route = routes; route->path; route++)
        if (route->endpoint->lane == LANE_SOLVE && strcmp(route->path, path) == 0)
            return route->endpoint;
    return NULL;
}
