/* Reads an endpoint's arguments from the body or from the query. */
#pragma once

#include "server/endpoints/execute.h"

/* Into the call's arena. A body that is a file is left to the endpoint, in call->file. */
enum error_code arguments_parse(struct request *request, struct call *call, void **arguments);

/* The encoding that the query or the content type gives a file, or NULL for UTF-8. */
const char *arguments_charset(const struct request *request);
