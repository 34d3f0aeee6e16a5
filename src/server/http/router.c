#include "server/http/router.h"

#include <stdio.h>

static bool match(const char *pattern, const char *path, struct text *id)
{
    const char *hole = strchr(pattern, '{');
    *id = (struct text){"", 0};
    if (!hole)
        return strcmp(pattern, path) == 0;
    const size_t before = hole - pattern;
    if (strncmp(pattern, path, before) != 0)
        return false;
    *id = (struct text){path + before, strcspn(path + before, "/")};
    return id->size > 0 && strcmp(hole + strlen("{id}"), id->data + id->size) == 0;
}

enum error_code route_request(const char *method, const char *path, struct routing *routing,
                              struct failure *failure)
{
    const char *wanted = strcmp(method, "HEAD") == 0 ? "GET" : method;
    *routing = (struct routing){0};
    for (const struct route *route = routes; route->path; route++) {
        struct text id;
        if (!match(route->path, path, &id))
            continue;
        if (strcmp(route->method, wanted) == 0) {
            routing->route = route;
            memcpy(routing->id, id.data,
                   id.size < sizeof routing->id ? id.size : sizeof routing->id - 1);
            return ERR_NONE;
        }
        const size_t used = strlen(routing->allow);
        (void)snprintf(routing->allow + used, sizeof routing->allow - used, "%s%s",
                       used ? ", " : "", route->method);
    }
    const struct console_file *file = console_file_at(path);
    if (file && strcmp(wanted, "GET") == 0) {
        *routing = (struct routing){.route = route_of(NULL), .file = file};
        return ERR_NONE;
    }
    if (file)
        *routing = (struct routing){.allow = "GET"};
    if (*routing->allow)
        return failure_set(failure, FAILURE_METHOD, "", "%.100s does not take %.20s. Use %s.", path,
                           method, routing->allow);
    return failure_set(failure, FAILURE_NOT_FOUND, "",
                       "There is no route %.100s. GET /openapi.json lists those that exist.", path);
}
