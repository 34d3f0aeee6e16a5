/* The listening socket. */
#pragma once

#include "server/base/failure.h"

#include <stdbool.h>

struct listener {
    int socket;
    bool loopback;
    char url[128];
};

/* Port 0 picks a free one. Unless `exposed` allows it, an address beyond loopback is refused before
 * anything is bound. */
enum error_code listener_open(const char *host, int port, bool exposed, struct listener *listener,
                              struct failure *failure);
