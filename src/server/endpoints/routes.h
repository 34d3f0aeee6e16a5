/* Everything that the daemon serves. */
#pragma once

#include "server/endpoints/model.h"

/* Who may call, if the daemon has keys. */
enum audience { KEY_HOLDERS, ANYONE };

struct route {
    const char *method;
    const char *path; /* a segment written {id} becomes the parameter of that name */
    const struct endpoint *endpoint;
    enum audience audience;
};

enum { MAX_ROUTES = 64 };

extern const struct route routes[]; /* ends with no path; equal ones are adjacent */
extern const struct model_kind *const model_kinds[]; /* ends in NULL */

/* The table's last row, which has no path, if no route has the endpoint. */
const struct route *route_of(const struct endpoint *endpoint);

/* The solving endpoint at a path, or NULL. */
const struct endpoint *route_solver_at(const char *path);
