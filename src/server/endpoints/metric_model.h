/* A learned metric as it is returned, posted and stored. Both the record and what is prepared from
 * it are a struct metric_model. */
#pragma once

#include "core/metric/metric.h"
#include "server/endpoints/learning.h"

extern const struct model_kind metric_model_kind;
extern const struct schema metric_record_schema;
