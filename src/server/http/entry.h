/* What is decided from a request's headers, before its body is read. */
#pragma once

#include "server/http/exchange_state.h"

/* Also settles the request's id and the CORS headers, which even a refusal carries. */
void entry_read_headers(struct exchange *exchange);

/* Checks the site, the route, the key, and the body's type and size. Errors fill its failure. */
enum error_code entry_accept(struct exchange *exchange, const char *method, const char *path);
enum error_code entry_check_size(struct exchange *exchange, size_t size);
