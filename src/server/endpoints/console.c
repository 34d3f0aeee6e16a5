/* GET /, and the files under /console/. They are sent as they are, so there is nothing to run. */
#include "server/endpoints/console.h"

#include "server/endpoints/endpoint.h"

const struct endpoint console_endpoint = {.lane = LANE_IMMEDIATE};

const struct console_file *console_file_at(const char *path)
{
    for (const struct console_file *file = console_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
