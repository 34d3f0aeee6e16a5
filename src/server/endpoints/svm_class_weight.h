/* The field class_weight: "balanced", or an object from label to weight. */
#pragma once

#include "server/codec/labels.h"
#include "server/endpoints/endpoint.h"

struct class_weight {
    bool balanced;
    int count;
    const char **keys;
    double *weights;
};

extern const struct field_type type_class_weight;

/* One weight for each class, 1 where no key names it; NULL if there are no keys. With `merged`,
 * the classes stand for all spellings of their words, and so does a key. */
enum error_code class_weight_match(const struct class_weight *sent, const struct labels *classes,
                                   bool merged, struct call *call, const double **weights);
