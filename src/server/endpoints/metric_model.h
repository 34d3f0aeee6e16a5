/* A learned metric as it is returned, posted and stored. Both the record and what is prepared from
 * it are a struct metric_record. */
#pragma once

#include "core/metric/metric.h"
#include "core/svm/scaling.h"
#include "server/endpoints/learning.h"

struct metric_record {
    struct metric_model model;
    struct scaling scaling;
    struct preparation preparation;
};

extern const struct model_kind metric_model_kind;
extern const struct schema metric_record_schema;
