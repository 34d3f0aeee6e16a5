/* Finds a request's row in the route table. */
#pragma once

#include "server/endpoints/console.h"
#include "server/endpoints/routes.h"

struct routing {
    const struct route *route;       /* NULL if there is none */
    const struct console_file *file; /* if the path is one of the console's */
    char id[64];                     /* the path's {id}, or empty */
    char allow[32];                  /* after FAILURE_METHOD, the methods that the path takes */
};

enum error_code route_request(const char *method, const char *path, struct routing *routing,
                              struct failure *failure);
