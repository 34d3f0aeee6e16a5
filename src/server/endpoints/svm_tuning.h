/* The field tune of a request, and the field tuning of its reply. */
#pragma once

#include "core/svm/svm.h"
#include "server/codec/fields.h"

struct tune {
    bool wanted;
    struct svm_grid grid;
};

/* true, false, or an object with the grid. */
extern const struct field_type type_tune;

struct tuning_report {
    struct svm_tuning found;
    struct list scores;
};

extern const struct schema tuning_report_schema;

struct tuning_report tuning_report_of(const struct svm_tuning *tuning);
