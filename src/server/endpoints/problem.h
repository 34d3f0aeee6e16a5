/* Failures as RFC 9457 problem details. */
#pragma once

#include "server/codec/schema.h"

extern const struct schema problem_schema;

void problem_write(const struct failure *failure, struct writer *writer);
