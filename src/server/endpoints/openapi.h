/* The OpenAPI 3.1 document, made from the route table and the field tables. */
#pragma once

#include "server/codec/writer.h"

void openapi_write(struct writer *writer);
