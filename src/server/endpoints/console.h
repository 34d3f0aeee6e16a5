/* The files of the web console, which console/embed.cmake puts into the program. */
#pragma once

#include <stddef.h>

struct console_file {
    const char *path, *media_type;
    const char *etag; /* with its quotes */
    size_t size;
    const unsigned char *bytes;
};

extern const struct console_file console_files[]; /* ends in {0} */
extern const char CONSOLE_BOOT_DIGEST[];          /* of the page's one inline script */

/* NULL if there is none. */
const struct console_file *console_file_at(const char *path);
