#include "server/endpoints/routes.h"
#include "server/endpoints/metric_model.h"
#include "server/endpoints/qp_problem.h"
#include "server/endpoints/svm_model.h"

extern const struct endpoint qp_endpoint, qp_batch_endpoint, cone_endpoint;
extern const struct endpoint svm_train_endpoint, svm_predict_endpoint;
extern const struct endpoint metric_learn_endpoint, metric_transform_endpoint, table_endpoint;
extern const struct endpoint list_models_endpoint, get_model_endpoint, delete_model_endpoint;
extern const struct endpoint list_jobs_endpoint, get_job_endpoint, delete_job_endpoint;
extern const struct endpoint job_events_endpoint, cancel_job_endpoint;
extern const struct endpoint health_endpoint, readiness_endpoint, metrics_endpoint,
    openapi_endpoint;
extern const struct endpoint console_endpoint;

const struct route routes[] = {
    {"POST", "/qp", &qp_endpoint, KEY_HOLDERS},
    {"POST", "/qp/batch", &qp_batch_endpoint, KEY_HOLDERS},
    {"POST", "/cone", &cone_endpoint, KEY_HOLDERS},
    {"POST", "/svm/train", &svm_train_endpoint, KEY_HOLDERS},
    {"POST", "/svm/predict", &svm_predict_endpoint, KEY_HOLDERS},
    {"POST", "/metric/learn", &metric_learn_endpoint, KEY_HOLDERS},
    {"POST", "/metric/transform", &metric_transform_endpoint, KEY_HOLDERS},
    {"POST", "/table", &table_endpoint, KEY_HOLDERS},
    {"GET", "/models", &list_models_endpoint, KEY_HOLDERS},
    {"GET", "/models/{id}", &get_model_endpoint, KEY_HOLDERS},
    {"DELETE", "/models/{id}", &delete_model_endpoint, KEY_HOLDERS},
    {"GET", "/jobs", &list_jobs_endpoint, KEY_HOLDERS},
    {"GET", "/jobs/{id}", &get_job_endpoint, KEY_HOLDERS},
    {"DELETE", "/jobs/{id}", &delete_job_endpoint, KEY_HOLDERS},
    {"GET", "/jobs/{id}/events", &job_events_endpoint, KEY_HOLDERS},
    {"POST", "/jobs/{id}/cancel", &cancel_job_endpoint, KEY_HOLDERS},
    {"GET", "/healthz", &health_endpoint, ANYONE},
    {"GET", "/readyz", &readiness_endpoint, ANYONE},
    {"GET", "/metrics", &metrics_endpoint, KEY_HOLDERS},
    {"GET", "/openapi.json", &openapi_endpoint, ANYONE},
    {"GET", NULL, &console_endpoint, ANYONE}, /* ends the API; the router gives it the console */
};

_Static_assert(sizeof routes / sizeof *routes <= MAX_ROUTES, "the metrics have a row for each");

const struct model_kind *const model_kinds[] = {
    &qp_model_kind, &cone_model_kind, &svm_model_kind, &metric_model_kind, NULL,
};

const struct route *route_of(const struct endpoint *endpoint)
{
    const struct route *route = routes;
    while (route->path && route->endpoint != endpoint)
        route++;
    return route;
}

const struct endpoint *route_solver_at(const char *path)
{
    for (const struct route *route = routes; route->path; route++)
        if (route->endpoint->lane == LANE_SOLVE && strcmp(route->path, path) == 0)
            return route->endpoint;
    return NULL;
}
